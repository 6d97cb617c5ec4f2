#include <fmt/format.h>
#include <fstream>
#include <iostream>
#include "commands/publish.hpp"
#include "judge/coverage.hpp"
#include "judge/test_plan.hpp"
#include "store/verdicts.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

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
          {"--problem", &problems_, "A failure that left no verdict, such as a broken build. Repeatable."},
          {.name = "--job",
           .value = &jobs_,
           .help = "How a CI job ended. Any result but success fails. Repeatable.",
           .type = "NAME=RESULT",
           .objection =
               [](const std::string& job) {
                 return job.find('=') == std::string::npos ? "write NAME=RESULT" : "";
               }},
          {"--into", &folder_, "Write all five reports there, and under GitHub Actions the job's summary too",
           "DIR"}},
         outputs_.options()}};
  }

  int run() override {
    if (!folder_.empty()) name_the_reports();
    const int code = outputs_.deliver([&] { return merge(); }, files_);
    if (const std::string summary = setting("GITHUB_STEP_SUMMARY"); !folder_.empty() && !summary.empty()) {
      std::ofstream{summary, std::ios::app} << read_file(outputs_.markdown);
      std::cout << read_file(outputs_.annotations);
    }
    return code;
  }

 private:
  void name_the_reports() {
    for (const auto& [file, name] : {std::pair{&outputs_.markdown, "report.md"},
                                     {&outputs_.html, "report.html"},
                                     {&outputs_.junit, "junit.xml"},
                                     {&outputs_.annotations, "annotations.txt"},
                                     {&outputs_.json, "verdict.json"}}) {
      if (file->empty()) *file = std::filesystem::path{folder_} / name;
    }
  }

  [[nodiscard]] Verdict merge() const {
    Verdict verdict = merge_verdict_files(files_);
    for (const std::string& gpu : expected_) require_results_from(verdict, gpu);
    judge_coverage(verdict);
    if (verdict.commits.size() > 1 && !expected_.empty()) {
      verdict.add_finding(Effect::undecided,
                          {Why::different_commits, join({verdict.commits.begin(), verdict.commits.end()})},
                          Why::remove_earlier_verdicts);
    }
    for (const std::string& problem : problems_)
      verdict.add_finding(Effect::fail, {Why::quotation, problem}, Why::read_the_jobs_log);
    if (verdict.benchmarks.empty() && verdict.tests.empty() && verdict.findings.empty() &&
        verdict.with_outcome(Outcome::unchanged).empty()) {
      verdict.add_finding(Effect::undecided, {Why::no_verdicts, files_}, Why::run_the_gate_first);
    }
    // A job's result is worth a line only if no verdict explains it.
    for (const std::string& job : verdict.effect() == Effect::pass ? jobs_ : std::vector<std::string>{}) {
      const std::string result = job.substr(job.rfind('=') + 1);
      if (result == "success") continue;
      verdict.add_finding(Effect::fail, {Why::job_failed, job.substr(0, job.rfind('=')), result},
                          Why::read_the_jobs_log);
    }
    return verdict;
  }

  std::vector<std::string> files_;
  std::vector<std::string> expected_;
  std::vector<std::string> problems_;
  std::vector<std::string> jobs_;
  std::string folder_;
  Outputs outputs_{.extent = report::Extent::one_screen};
};

}  // namespace

std::unique_ptr<Command> report_command() {
  return std::make_unique<ReportCommand>();
}

}  // namespace kg::gate::commands
