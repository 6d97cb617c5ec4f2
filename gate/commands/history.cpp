#include <fmt/format.h>

#include <regex>

#include <algorithm>
#include "commands/publish.hpp"
#include "formats/baseline_folder.hpp"
#include "formats/history.hpp"
#include "formats/renames.hpp"
#include "formats/verdict.hpp"
#include "history/series.hpp"
#include "model/units.hpp"
#include "report/report.hpp"
#include "store/history.hpp"
#include "store/verdicts.hpp"
#include "support/files.hpp"
#include "support/git.hpp"
#include "support/process.hpp"
#include "support/progress.hpp"

namespace kg::gate::commands {
namespace {

// "https://HOST/PATH/commit/", which GitHub and GitLab both know, from the origin's address without its
// password.
std::string commit_url_of_origin() {
  const Exit origin =
      execute({.arguments = {"git", "config", "--get", "remote.origin.url"}, .output = Output::data});
  // A port belongs to the address only if that is the web's.
  const std::regex web{R"(https?://(?:[^@/]{1,500}@)?([\w.:-]{1,200})/([\w./-]{1,300}?)(?:\.git)?/?\n)"};
  const std::regex ssh{
      R"((?:ssh://)?\w{1,50}@([\w.-]{1,200})(?::\d{1,5}/|[:/])([\w./-]{1,300}?)(?:\.git)?/?\n)"};
  std::smatch parts;
  return std::regex_match(origin.output, parts, web) || std::regex_match(origin.output, parts, ssh)
             ? parts.format("https://$1/$2/commit/")
             : "";
}

class HistoryCommand : public Command {
 public:
  Usage usage() override {
    return {"history",
            "Keep the times of runs on main on a git branch, and report what changed when",
            {{{.name = "action",
               .value = &action_,
               .help = "add or report",
               .required = true,
               .objection =
                   [](const std::string& action) {
                     return action == "add" || action == "report" ? "" : "write add or report";
                   }},
              {"verdicts", &files_, "For add: verdict files of one commit, or folders of them"},
              {"--branch", &branch_, "The history's branch; by default kernelgate-history", "NAME"},
              {"--push", &remote_, "For add: add to the branch on this remote, and not to the local one",
               "REMOTE"},
              {"--baselines", &baselines_, "For add: the folder that holds renames.json", "DIR"},
              {"--html", &html_, "For report: one page that loads nothing else", "FILE"},
              {"--json", &json_, "For report: the same as JSON", "FILE"},
              {.name = "--commit-url",
               .value = &commit_url_,
               .help = "For report: what a commit's hash is appended to; by default from the origin",
               .type = "URL",
               .objection = [](const std::string& url) {
                 return url.starts_with("https://") || url.starts_with("http://")
                            ? ""
                            : "give an http or https address";
               }}}}};
  }

  int run() override {
    const HistoryStore store{repository_of("."), branch_};
    if ((action_ == "add") == files_.empty())
      throw InputError{"history add takes verdict files, and history report takes none"};
    return action_ == "add" ? add(store) : report(store);
  }

 private:
  [[nodiscard]] int add(const HistoryStore& store) const {
    // A file that cannot be read ends this, or its times would be missing from the history for good.
    Verdict verdict;
    for (const std::filesystem::path& file : verdict_files_in(files_))
      verdict.merge(parse_verdict(read_file(file), file.string()));
    const std::string commit = require_commit(".", commit_of(verdict));
    std::vector<PastRun> runs = runs_in(verdict);
    if (runs.empty()) throw InputError{join(files_), "there is no time in it"};
    const std::int64_t committed =
        std::stoll(ask_git(".", {"show", "--no-show-signature", "--no-patch", "--format=%ct", commit}));
    const bool is_shallow = ask_git(".", {"rev-parse", "--is-shallow-repository"}).starts_with("true");
    const std::size_t depth = is_shallow ? 0 : std::stoull(ask_git(".", {"rev-list", "--count", commit}));
    const Renames renames = renames_at(commit);
    for (PastRun& run : runs) {
      run.setup.commit = commit;
      run.setup.committed = committed;
      run.id = digest(format_past_run(run));  // before the parts that depend on the clone
      run.setup.depth = depth;
      run.renames = renames;
    }
    const std::size_t added = store.add(runs, remote_);
    print(fmt::format("Added {} of commit {} to {}{}.\n", count_of(added, "run"), commit.substr(0, 10),
                      branch_,
                      added < runs.size() ? fmt::format(", which had {} already", runs.size() - added) : ""));
    return 0;
  }

  [[nodiscard]] Renames renames_at(const std::string& commit) const {
    if (!baselines_.empty() && !std::filesystem::is_directory(baselines_))
      throw InputError{baselines_, "no such folder"};
    if (!baselines_.empty() || std::filesystem::is_directory("baselines"))
      return parse_folder(json_files_at(baselines_.empty() ? "baselines" : baselines_, commit), "").renames;
    // The project may lie anywhere in the repository.
    std::map<std::string, std::string> found;
    for (const std::string& path : files_at(repository_of("."), commit)) {
      if (std::filesystem::path{path}.filename() != kRenamesFile) continue;
      const std::string text = file_at(repository_of("."), commit, path);
      if (text.find(R"("kind": "renames")") != std::string::npos) found[path] = text;
    }
    if (found.size() > 1)
      throw InputError{"several folders hold renames; name this project's with --baselines"};
    return found.empty() ? Renames{} : parse_renames(found.begin()->second, found.begin()->first);
  }

  [[nodiscard]] std::string commit_of(const Verdict& verdict) const {
    std::set<std::string> commits = verdict.commits;
    for (const Setup& setup : verdict.setups) commits.insert(value_of(setup.measured, "commit"));
    for (const char* none : {"", "unknown"}) commits.erase(none);
    if (std::ranges::any_of(commits, [](const std::string& commit) { return commit.ends_with("-dirty"); }))
      throw InputError{join(files_), "it was measured with changes that are in no commit"};
    if (commits.size() != 1)
      throw InputError{join(files_),
                       fmt::format("it names {}, and a run is of one", count_of(commits.size(), "commit"))};
    return *commits.begin();
  }

  [[nodiscard]] int report(const HistoryStore& store) const {
    HistoryBuilder builder;
    std::vector<std::string> problems = store.read([&](const PastRun& run) { builder.add(run); });
    History history = builder.finish();
    if (history.runs.empty() && problems.empty()) throw InputError{branch_, "that branch holds no history"};
    history.problems = std::move(problems);
    for (const std::string& problem : history.problems) tell(problem);
    for (const Shift& shift : history.shifts) {
      const std::string command = history.bisect_command(shift);
      print(printable(history.describe(shift)) + (command.empty() ? "" : "\n    " + printable(command)) +
            '\n');
    }
    print(fmt::format("{} in {} series, from {}.\n", count_of(history.shifts.size(), "change"),
                      history.series.size(), count_of(history.runs.size(), "run")));
    const std::string commit_url = commit_url_.empty() ? commit_url_of_origin() : commit_url_;
    if (commit_url.empty() && !html_.empty())
      tell("the origin gives no address for links to commits; name one with --commit-url");
    const std::string json = format_history(history, commit_url);
    if (!json_.empty()) write_file(json_, json);
    if (!html_.empty()) write_file(html_, report::history_html(json));
    return 0;
  }

  std::string action_;
  std::vector<std::string> files_;
  std::string branch_ = "kernelgate-history";
  std::string remote_;
  std::string baselines_;
  std::string html_;
  std::string json_;
  std::string commit_url_;
};

}  // namespace

std::unique_ptr<Command> history_command() {
  return std::make_unique<HistoryCommand>();
}

}  // namespace kg::gate::commands
