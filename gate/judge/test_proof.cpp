#include "judge/test_proof.hpp"

#include <fmt/format.h>

#include <map>
#include <sstream>
#include <utility>

#include "model/units.hpp"

namespace kg::gate {
namespace {

// About one process in four had the sanitizer's own fault, so six in a row are rare.
constexpr int kMostAttempts = 6;

// The sanitizer's own lines of its first finding, without the host's stack. Other threads repeat it.
std::string sanitizer_findings(const std::string& output) {
  constexpr std::size_t kMostLines = 12;
  constexpr std::string_view kMark = "========= ";
  std::vector<std::string> findings;
  std::istringstream lines{output};
  for (std::string line; findings.size() < kMostLines && std::getline(lines, line);) {
    const bool is_noise =
        line.find("COMPUTE-SANITIZER") != std::string::npos || line.find("Host Frame") != std::string::npos;
    const auto says = [&](const char* words) { return line.find(words) != std::string::npos; };
    if (!findings.empty() && (says("Saved host backtrace") || says("Race reported"))) break;
    if (line.starts_with(kMark) && line != kMark && !is_noise) findings.push_back(line.substr(kMark.size()));
  }
  return printable(join(findings, "\n"), true);
}

// A broken guard fails one assertion at every size of a sweep. Each failure opens with its file and line.
std::string first_at_each_place(const std::vector<std::string>& failures) {
  const auto place_of = [](const std::string& failure) { return failure.substr(0, failure.find('\n')); };
  std::map<std::string, std::size_t> counts;
  for (const std::string& failure : failures) ++counts[place_of(failure)];
  std::vector<std::string> shown;
  for (const std::string& failure : failures) {
    const std::size_t count = std::exchange(counts[place_of(failure)], 0);
    if (count == 0) continue;
    shown.push_back(failure.substr(0, failure.find_last_not_of('\n') + 1));
    if (count > 1) shown.push_back(fmt::format("That assertion failed {} times in all.", count));
  }
  return join(shown, "\n");
}

// GoogleTest starts a line with "/path/file.cpp:12", and the sanitizer has " in /path/file.cu:34".
std::string first_place_in(const std::string& text) {
  for (const std::string& line : lines_of(text)) {
    const std::size_t start = line.starts_with('/') ? 0 : line.find(" in /");
    const std::size_t colon = line.find(':', start);
    if (colon == std::string::npos) continue;
    const std::size_t end = std::min(line.find_first_not_of("0123456789", colon + 1), line.size());
    const std::size_t first = line.find('/', start);
    if (end > colon + 1) return line.substr(first, end - first);
  }
  return "";
}

bool has_clean_summary(const TestProcess& process) {
  const char* clean =
      process.sanitizer == "racecheck" ? "RACECHECK SUMMARY: 0 hazards" : "ERROR SUMMARY: 0 errors";
  // This stands in place of the summary if the process never used CUDA.
  const char* no_cuda = "========= Target application terminated before first instrumented API call";
  return process.output.find(clean) != std::string::npos || process.output.find(no_cuda) != std::string::npos;
}

// The other tools report no address at all, so their silence says nothing.
bool hit_an_unreported_address(const TestProcess& process) {
  if (process.sanitizer != "memcheck" || process.exit_code == 0 || sanitizer_found_errors(process))
    return false;
  // A case that failed before the fault has failed for a reason of its own.
  const std::string first_failure = process.output.substr(0, process.output.find("[  FAILED  ]"));
  const auto says = [&](const char* words) { return first_failure.find(words) != std::string::npos; };
  return has_clean_summary(process) && (says("cudaErrorIllegalAddress") || says("an illegal memory access"));
}

std::optional<Reason> problem_with(const TestProcess& process) {
  const TestCases& cases = process.cases;
  if (sanitizer_found_errors(process))
    return Reason{Why::sanitizer_found_errors, process.sanitizer, sanitizer_findings(process.output)};
  if (!cases.failures.empty()) return Reason{Why::quotation, first_at_each_place(cases.failures)};
  if (process.exit_code != 0) return Reason{Why::test_process_failed, process.status};
  if (!cases.undeclared_skips.empty()) return Reason{Why::undeclared_skips, cases.undeclared_skips};
  // After a skip in a global environment, GoogleTest reports tests that never started as passed.
  if (occurrences(process.output, kCaseStarts) < cases.started ||
      (process.is_googletest && cases.started == 0 && cases.declared_skips.empty()))
    return Reason{Why::no_case_ran, process.status};
  if (!process.sanitizer.empty() && !has_clean_summary(process))
    return Reason{Why::no_clean_summary, process.status};
  return std::nullopt;
}

}  // namespace

bool sanitizer_found_errors(const TestProcess& process) {
  const auto says = [&](const char* words) { return process.output.find(words) != std::string::npos; };
  // A process that fails keeps its own exit code.
  const bool has_no_verdict = process.timed_out || (!process.is_googletest && process.exit_code != 0);
  const bool found_some =
      has_no_verdict && (says("========= Invalid ") || says("========= Error: Race reported"));
  return !process.sanitizer.empty() && (process.exit_code == kSanitizerFoundErrors || found_some);
}

bool needs_another_attempt(const TestProcess& process) {
  return process.attempt < kMostAttempts && hit_an_unreported_address(process);
}

void note_earlier_attempts(Verdict& verdict, const TestRow& row, const TestProcess& process) {
  if (process.attempt == 1) return;
  const int faults = process.attempt - (hit_an_unreported_address(process) ? 0 : 1);
  const bool is_excused = row.effect == Effect::pass && !row.skipped;
  verdict.add_finding(Effect::pass,
                      {is_excused ? Why::unreported_faults_excused : Why::unreported_faults, row.name, faults,
                       count_of(static_cast<std::size_t>(process.attempt), "attempt")});
}

TestRow judge_test(const std::string& name, const TestProcess& process) {
  if (const std::optional<Reason> problem = problem_with(process)) {
    const bool is_the_sanitizers = sanitizer_found_errors(process);
    const std::string text =
        is_the_sanitizers ? sanitizer_findings(process.output) : join(process.cases.failures, "\n");
    return {{name, Effect::fail, {*problem}}, false, is_the_sanitizers, first_place_in(text)};
  }
  if (process.cases.completed != 0 || !process.is_googletest) return {{name}};
  return {{name, Effect::pass, quoting(join(process.cases.declared_skips, "; "))}, true};
}

}  // namespace kg::gate
