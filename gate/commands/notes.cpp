// Runs in a protected pipeline, which alone has the token. It takes only a verdict from a merge request's
// pipeline, as data, and renders that itself.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "commands/command.hpp"
#include "commands/forges.hpp"
#include "commands/gitlab.hpp"
#include "formats/verdict.hpp"
#include "report/report.hpp"
#include "support/progress.hpp"

namespace kg::gate::commands {
namespace {

// As ci/gitlab.yml names them.
constexpr const char* kReportJob = "kernelgate-report";
constexpr const char* kVerdictArtifact = "kernelgate-report/verdict.json";

// Whether the job ran on that commit, or on its merge into the target branch.
bool has_tested(const Json& job, const std::string& commit) {
  const Json& tested = member(job, "commit");
  if (member(tested, "id") == commit) return true;
  const auto parents = field<std::vector<std::string>>(tested, "parent_ids", {});
  return field<std::string>(job, "ref").ends_with("/merge") && std::ranges::count(parents, commit) != 0;
}

void update_note(const GitLab& gitlab, const std::string& project, std::int64_t number) {
  const std::string path = fmt::format("{}/merge_requests/{}", project, number);
  const Json request = gitlab.get(path);
  const Json& pipeline = member(request, "head_pipeline");
  // A pipeline in a fork did not run on this project's runners.
  if (pipeline.is_null() || member(pipeline, "project_id") != member(request, "project_id")) return;
  const auto commit = field<std::string>(request, "sha");
  for (const Json& job :
       gitlab.list(fmt::format("{}/pipelines/{}/jobs", project, field<std::int64_t>(pipeline, "id")))) {
    if (member(job, "name") != kReportJob || !job.contains("artifacts_file") || !has_tested(job, commit))
      continue;
    const std::string file =
        fmt::format("{}/jobs/{}/artifacts/{}", project, field<std::int64_t>(job, "id"), kVerdictArtifact);
    gitlab.keep_note(path,
                     comment_body(report::markdown(parse_verdict(gitlab.download(file), file)), commit));
  }
}

class NotesCommand : public Command {
 public:
  Usage usage() override {
    return {"notes",
            "Put the latest verdict on each open merge request of a GitLab project",
            {{{"project", &project_, "Its path, such as group/name, or its number", "PROJECT", true}}}};
  }

  int run() override {
    const GitLab gitlab;
    const std::string project = "/projects/" + boost::replace_all_copy(project_, "/", "%2F");
    int code = 0;
    for (const Json& request : gitlab.list(project + "/merge_requests?state=opened")) {
      try {
        update_note(gitlab, project, field<std::int64_t>(request, "iid"));
      } catch (const InputError& error) {
        tell(error.what());  // the other merge requests still get their notes
        code = exit_code(Effect::invalid);
      }
    }
    return code;
  }

 private:
  std::string project_;
};

}  // namespace

std::unique_ptr<Command> notes_command() {
  return std::make_unique<NotesCommand>();
}

}  // namespace kg::gate::commands
