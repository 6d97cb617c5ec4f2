#include "commands/forges.hpp"

#include <fmt/format.h>

#include "commands/publish.hpp"
#include "formats/json.hpp"
#include "model/text.hpp"
#include "support/process.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

std::vector<std::string> select_on_github(const std::string& path, const std::string& query) {
  return lines_of(call({"gh", "api", "--paginate", path, "--jq", query}));
}

}  // namespace

std::string comment_body(const std::string& report, const std::string& commit) {
  return fmt::format("{}\n{}\nFor commit {}.\n", kCommentMark, report, commit);
}

std::string required_setting(const char* variable, const char* meaning) {
  std::string value = setting(variable);
  if (value.empty()) throw InputError{variable, std::string{"it is not set, and must be "} + meaning};
  return value;
}

std::string call(const std::vector<std::string>& arguments) {
  const Exit exit = execute({.arguments = arguments, .limit = std::chrono::minutes{5}});
  if (!exit.ok()) throw InputError{shortened(join(arguments, " "), 200), exit.describe()};
  return exit.output;
}

void comment_on_github(const std::string& body, const std::string& commit) {
  const std::string repository = "repos/" + required_setting("GITHUB_REPOSITORY", "OWNER/NAME");
  const TemporaryFolder folder;
  const std::string file = folder.path() / "body.md";
  write_file(file, body);
  // GitHub does not name a fork's pull request in the event, and an artifact is not to be trusted with it.
  const std::vector<std::string> numbers =
      select_on_github(repository + "/pulls?state=open",
                       fmt::format(".[] | select(.head.sha == {}) | .number", Json(commit).dump()));
  if (numbers.empty()) tell("no open pull request has that commit as its head, so no comment was written");
  // Unlike the REST API's /user, this also answers to a workflow's or an app's token.
  const std::string author = join(lines_of(
      call({"gh", "api", "graphql", "--raw-field", "query={viewer{login}}", "--jq", ".data.viewer.login"})));
  for (const std::string& number : numbers) {
    const std::string comments = fmt::format("{}/issues/{}/comments", repository, number);
    const std::vector<std::string> ours = select_on_github(
        comments, fmt::format(R"(.[] | select(.user.login == {} and (.body | startswith("{}"))) | .id)",
                              Json(author).dump(), kCommentMark));
    print(call({"gh", "api", "--silent", "--method", ours.empty() ? "POST" : "PATCH",
                ours.empty() ? comments : fmt::format("{}/issues/comments/{}", repository, ours.front()),
                "--field", "body=@" + file}));
    tell(fmt::format("{} the comment on pull request {}", ours.empty() ? "wrote" : "updated", number));
  }
}

}  // namespace kg::gate::commands
