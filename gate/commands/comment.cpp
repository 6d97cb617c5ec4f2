#include <fmt/format.h>

#include "commands/command.hpp"
#include "commands/forges.hpp"
#include "commands/gitlab.hpp"
#include "formats/encoding.hpp"
#include "support/files.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

// On the pipeline's merge request, unless that has moved on from `commit`.
void comment_on_gitlab(const std::string& body, const std::string& commit) {
  const GitLab gitlab;
  const std::string request =
      fmt::format("/projects/{}/merge_requests/{}",
                  required_setting("CI_MERGE_REQUEST_PROJECT_ID", "the project's number"),
                  required_setting("CI_MERGE_REQUEST_IID", "the merge request's number"));
  if (member(gitlab.get(request), "sha") == commit) {
    gitlab.keep_note(request, body);
  } else {
    tell("the merge request has a newer commit, so no note was written");
  }
}

class CommentCommand : public Command {
 public:
  Usage usage() override {
    const auto objection = [](const std::string& commit) {
      const bool is_whole =
          commit.size() >= 40 && commit.find_first_not_of("0123456789abcdef") == std::string::npos;
      return is_whole ? "" : "give the commit's whole hash";
    };
    return {"comment",
            "Put a report on a pull request, in one comment that is updated in place",
            {{{"report", &report_, "A Markdown report", "FILE", true},
              {.name = "--commit",
               .value = &commit_,
               .help = "The head of the pull request that it is about",
               .type = "HASH",
               .required = true,
               .objection = objection},
              {"--gitlab", &is_gitlab_, "Write a note on the pipeline's merge request"}}}};
  }

  int run() override {
    const std::string report = to_utf8(read_file(report_));
    if (report.empty()) throw InputError{report_, "the report is empty"};
    const std::string body = comment_body(report, commit_);
    if (is_gitlab_) {
      comment_on_gitlab(body, commit_);
    } else {
      comment_on_github(body, commit_);
    }
    return 0;
  }

 private:
  std::string report_;
  std::string commit_;
  bool is_gitlab_ = false;
};

}  // namespace

std::unique_ptr<Command> comment_command() {
  return std::make_unique<CommentCommand>();
}

}  // namespace kg::gate::commands
