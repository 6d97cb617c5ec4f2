#include "commands/publish.hpp"
#include "judge/plan.hpp"
#include "store/verdicts.hpp"

namespace kg::gate::commands {
namespace {

class ReportCommand : public Command {
 public:
  Usage usage() override {
    return {
        "report",
        "Merge verdict files into one report",
        {{{"verdicts", &files_, "Verdict files, or folders of them", "", true},
          {"--expect", &expected_, "A GPU whose whole results must be there. Repeatable.", "GPU"},
          {"--problem", &problems_, "A failure that left no verdict, such as a broken build. Repeatable."}},
         outputs_.options()}};
  }

  int run() override {
    return outputs_.deliver([&] { return merge(); }, files_);
  }

 private:
  [[nodiscard]] Verdict merge() const {
    Verdict verdict = merge_verdict_files(files_);
    for (const std::string& gpu : expected_) require_results_from(verdict, gpu);
    if (verdict.commits.size() > 1 && !expected_.empty()) {
      verdict.add_finding(Effect::undecided,
                          "These verdicts are of different commits: " +
                              join({verdict.commits.begin(), verdict.commits.end()}) + ".",
                          "Remove those that an earlier job left.");
    }
    for (const std::string& problem : problems_)
      verdict.add_finding(Effect::fail, problem, "Read that job's log.");
    if (verdict.benchmarks.empty() && verdict.tests.empty() && verdict.findings.empty() &&
        verdict.with_fate(Fate::unchanged).empty()) {
      verdict.add_finding(Effect::undecided, "There are no verdicts in " + join(files_) + ".",
                          "Run the gate first.");
    }
    return verdict;
  }

  std::vector<std::string> files_;
  std::vector<std::string> expected_;
  std::vector<std::string> problems_;
  Outputs outputs_{.brief = true};
};

}  // namespace

std::unique_ptr<Command> report_command() {
  return std::make_unique<ReportCommand>();
}

}  // namespace kg::gate::commands
