#include "measure/tests/batches.hpp"

#include <algorithm>

#include "formats/googletest.hpp"
#include "store/verdicts.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

constexpr const char* kBatchPlan = "plan";  // the owner, and then each case's name, a line each
constexpr const char* kBatchDone = "done";  // what the kit could not check
constexpr const char* kBatchOutput = "output";
constexpr const char* kBatchFailure = "failure";  // the first case that failed
constexpr const char* kBatchReport = "report.json";

fs::path folder_of(const Suite& suite, const std::string& program) {
  return RunFiles{suite}.batches() / digest(program);
}

// None if the plan is left over from another run.
std::vector<std::string> cases_in(const fs::path& folder) {
  const std::vector<std::string> lines = lines_of(bytes_if_present(folder / kBatchPlan));
  if (lines.empty() || !is_owner_of_this_run(lines.front())) return {};
  return {lines.begin() + 1, lines.end()};
}

bool has_wishes_of_its_own(const ListedTest& test) {
  const std::set<std::string> usual{"COST",   "DEPENDS",          "FIXTURES_REQUIRED",
                                    "LABELS", "SKIP_RETURN_CODE", "WORKING_DIRECTORY"};
  return !std::ranges::includes(usual, test.properties) || test.fixtures.size() > 1 ||
         test.depends.size() > 1;
}

// The program and the case. Nothing for any other test.
std::optional<std::pair<std::string, std::string>> as_a_plain_case(const ListedTest& test,
                                                                   const Suite& suite) {
  constexpr std::string_view kFilter = "--filter=";
  const std::vector<std::string>& words = test.command;
  const auto has = [&](const char* word) { return std::ranges::count(words, word) != 0; };
  const auto program = std::ranges::find(words, "--program");
  if (test.disabled || words.end() - program < 2 || words.front() != suite.kernelgate ||
      !words.back().starts_with(kFilter) || has("--host") || has("--alone") || has("--all-gpus") ||
      has_wishes_of_its_own(test))
    return std::nullopt;
  // With a wildcard, the filter would not be the case's name.
  const std::string name = words.back().substr(kFilter.size());
  if (name.find_first_of("?*-:\n") != std::string::npos) return std::nullopt;
  return std::pair{*(program + 1), name};
}

// A case can break those after it. If the process fails and no case does, any of them may be the cause.
std::string report_to_trust(const TestProcess& process) {
  const bool is_explained = process.exit_code == 0 || !process.cases.failures.empty();
  const std::size_t started = process.cases.started;
  return is_explained && occurrences(process.output, kCaseStarts) >= started ? process.report : "";
}

// "" if none did, or if the process failed after its last case.
std::string first_to_fail(const TestProcess& process) {
  std::string running;
  for (const std::string& line : lines_of(process.output)) {
    if (line.starts_with(kCaseStarts)) running = line.substr(line.find(']') + 2);
    if (line.starts_with("[       OK ]") || line.starts_with("[  SKIPPED ]")) running.clear();
    if (line.starts_with("[  FAILED  ]")) break;
  }
  // Its time limit is that of one case.
  return process.timed_out ? "" : running;
}

std::string output_of(const std::string& name, const std::string& output) {
  const std::string start = std::string{kCaseStarts} + ' ' + name + '\n';
  const std::size_t at = output.find(start);
  return at == std::string::npos ? "" : output.substr(at, output.find(kCaseStarts, at + 1) - at);
}

}  // namespace

void plan_batches(const Suite& suite, const std::vector<ListedTest>& selected, int owner) {
  constexpr std::size_t kLongestFilter = 100'000;  // of one argument
  // A case may pass only on what an earlier one left behind, and the night finds that out.
  if (std::ranges::count(selected, "nightly", &ListedTest::name) != 0) return;
  std::map<std::string, std::string> plans;
  for (const ListedTest& test : selected) {
    const auto plain = as_a_plain_case(test, suite);
    if (plain && plans[plain->first].size() < kLongestFilter) plans[plain->first] += plain->second + '\n';
  }
  for (const auto& [program, cases] : plans) {
    const fs::path file = folder_of(suite, program) / kBatchPlan;
    if (!fs::exists(file)) write_file(file, std::to_string(owner) + '\n' + cases);
  }
}

std::vector<std::string> command_of_a_batch(const Suite& suite, const std::string& program,
                                            const std::vector<ListedTest>& selected) {
  if (!fs::exists(folder_of(suite, program) / kBatchPlan)) return {};
  for (const ListedTest& test : selected) {
    if (const auto plain = as_a_plain_case(test, suite); plain && plain->first == program)
      return test.command;
  }
  return {};
}

bool has_failed_in_a_batch(const Suite& suite, const std::string& program, const std::string& filter) {
  const fs::path folder = folder_of(suite, program);
  return !cases_in(folder).empty() && bytes_if_present(folder / kBatchFailure) == filter;
}

void run_batch(const Suite& suite, const std::string& program, const RunCases& run) {
  const fs::path folder = folder_of(suite, program);
  const std::vector<std::string> cases = cases_in(folder);
  if (cases.empty()) return;
  const FolderLock lock{folder};
  if (fs::exists(folder / kBatchDone)) return;
  const TestProcess process = run(join(cases, ":"));
  write_file(folder / kBatchReport, report_to_trust(process));
  write_file(folder / kBatchOutput, process.output);
  write_file(folder / kBatchFailure, first_to_fail(process));
  write_file(folder / kBatchDone, join(process.unchecked, "\n"));
}

std::optional<TestProcess> result_from_batch(const Suite& suite, const std::string& program,
                                             const std::string& filter, const RunCases& run) {
  const fs::path folder = folder_of(suite, program);
  if (std::ranges::count(cases_in(folder), filter) == 0) return std::nullopt;
  run_batch(suite, program, run);
  const std::string report = read_file(folder / kBatchReport);
  if (report.empty()) return std::nullopt;
  for (const auto& [name, result] : parse_each_case(report, folder / kBatchReport)) {
    if (!result.failures.empty()) break;
    if (name != filter) continue;
    TestProcess process{.exit_code = 0,
                        .output = output_of(name, read_file(folder / kBatchOutput)),
                        .cases = result,
                        .unchecked = lines_of(read_file(folder / kBatchDone))};
    if (judge_test(name, process).effect == Effect::pass) return process;
  }
  return std::nullopt;
}

}  // namespace kg::gate
