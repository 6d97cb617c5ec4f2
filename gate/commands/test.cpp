#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <list>
#include <sstream>

#include "commands/commands.hpp"
#include "formats/json.hpp"
#include "formats/text.hpp"
#include "measure/cards.hpp"
#include "measure/gpu_lock.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

constexpr int kSanitizerFoundErrors = 86;

// What GoogleTest's JSON says.
struct Cases {
  std::size_t started = 0;
  std::size_t completed = 0;
  std::vector<std::string> failures;
  std::vector<std::string> declared_skips;
  std::vector<std::string> undeclared_skips;

  void add(const Json& test) {
    for (const Json& failure : member(test, "failures")) {
      failures.push_back(field<std::string>(failure, "failure", ""));
    }
    const auto result = field<std::string>(test, "result", "");
    if (result == "SUPPRESSED") {
      declared_skips.emplace_back("its name says DISABLED");
      return;
    }
    ++started;
    if (result != "SKIPPED") {
      ++completed;
    } else if (const auto reason = field<std::string>(test, "declared_skip", ""); !reason.empty()) {
      declared_skips.push_back(reason);
    } else {
      undeclared_skips.push_back(field<std::string>(test, "name", ""));
    }
  }
};

Cases read_cases(const fs::path& file) {
  Cases cases;
  if (!fs::exists(file)) return cases;
  const Json document = parse_json(read_file(file), file.string());
  for (const Json& suite : member(document, "testsuites")) {
    for (const Json& test : member(suite, "testsuite")) cases.add(test);
  }
  return cases;
}

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// The sanitizer's own lines, from its first finding on, without the host's stack.
std::string sanitizer_findings(const std::string& output) {
  constexpr std::size_t kMostLines = 12;
  constexpr std::string_view kMark = "========= ";
  std::vector<std::string> findings;
  std::istringstream lines{output};
  for (std::string line; findings.size() < kMostLines && std::getline(lines, line);) {
    const bool is_noise =
        line.find("COMPUTE-SANITIZER") != std::string::npos || line.find("Host Frame") != std::string::npos;
    if (line.starts_with(kMark) && line != kMark && !is_noise) findings.push_back(line.substr(kMark.size()));
  }
  return to_utf8(join(findings, "\n"));
}

std::string problem_with(const Exit& exit, const Cases& cases, const std::string& sanitizer) {
  if (!sanitizer.empty() && exit.code == kSanitizerFoundErrors) {
    return sanitizer + " found errors:\n" + sanitizer_findings(exit.output);
  }
  if (!cases.failures.empty()) return join(cases.failures, "\n");
  if (!exit.ok()) return "It " + exit.describe();
  if (!cases.undeclared_skips.empty()) {
    return fmt::format("{} skipped without a declared reason; use KERNELGATE_REQUIRE.",
                       join(cases.undeclared_skips));
  }
  // After a skip in a global environment, GoogleTest reports tests that never started as passed.
  if (occurrences(exit.output, "[ RUN      ]") < cases.started ||
      (cases.started == 0 && cases.declared_skips.empty())) {
    return "No test ran. It " + exit.describe();
  }
  const char* clean = sanitizer == "racecheck" ? "RACECHECK SUMMARY: 0 hazards" : "ERROR SUMMARY: 0 errors";
  if (!sanitizer.empty() && exit.output.find(clean) == std::string::npos) {
    return "The sanitizer gave no clean summary. It " + exit.describe();
  }
  return "";
}

// Sorted, so that two tests that lock several cards cannot wait for each other.
std::vector<std::string> cards_for(const Suite& suite, const TestOptions& options) {
  if (const std::optional<std::string> given = card_given_by_ctest(); given && !options.all_gpus) {
    return {*given};
  }
  std::vector<std::string> uuids;
  for (const Card& card : find_cards(suite, Purpose::correctness)) {
    if (uuids.empty() || options.all_gpus) uuids.push_back(card.uuid());
  }
  std::ranges::sort(uuids);
  return uuids;
}

std::string find_sanitizer() {
  for (const char* candidate : {"compute-sanitizer", "/usr/local/cuda/bin/compute-sanitizer"}) {
    if (execute({.arguments = {candidate, "--version"}}).ok()) return candidate;
  }
  throw Stop{Effect::undecided, "compute-sanitizer was not found.",
             "Install it with the CUDA Toolkit, and put it on PATH."};
}

}  // namespace

Verdict test(const Suite& suite, const TestOptions& options) {
  const TemporaryFolder folder;
  const fs::path report = folder.path() / "report.json";
  Command command{.arguments = {options.program, "--gtest_filter=" + options.filter,
                                "--gtest_output=json:" + report.string()},
                  .limit = std::chrono::duration<double>{options.timeout_s}};
  std::list<GpuLock> locks;
  if (!options.host) {
    const std::vector<std::string> uuids = cards_for(suite, options);
    for (const std::string& uuid : uuids) {
      locks.emplace_back(uuid, options.alone ? GpuLock::Use::alone : GpuLock::Use::shared);
    }
    command.environment = locks.front().child_environment();
    command.environment["CUDA_VISIBLE_DEVICES"] = join(uuids, ",");
  }
  if (!options.sanitizer.empty()) {
    // The tests check API errors themselves, and provoke some. Guard bands and poison would hide what the
    // tools look for.
    command.arguments.insert(
        command.arguments.begin(),
        {find_sanitizer(), "--tool", options.sanitizer, "--error-exitcode",
         std::to_string(kSanitizerFoundErrors), "--report-api-errors", "no", "--print-limit", "10"});
    command.environment["KERNELGATE_SANITIZER"] = options.sanitizer;
  }

  const Exit exit = execute(command);
  std::cout << exit.output << std::flush;
  const Cases cases = read_cases(report);
  TestRow row{{.name = options.name.empty() ? options.filter : options.name,
               .note = problem_with(exit, cases, options.sanitizer)}};
  if (!row.note.empty()) {
    row.effect = Effect::fail;
  } else if (cases.completed == 0) {
    row.skipped = true;
    row.note = join(cases.declared_skips, "; ");
  }
  Verdict verdict{.tests = {row}};
  verdict.add_step(Effect::fail, fmt::format("Fix the failed tests. Rerun one with: {} --gtest_filter={}",
                                             shell_word(options.program), shell_word(options.filter)));
  return verdict;
}

}  // namespace kg::gate
