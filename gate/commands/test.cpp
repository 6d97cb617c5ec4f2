// Runs GoogleTest cases and prints their output. Passing needs proof that they ran.
#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "commands/publish.hpp"
#include "formats/googletest.hpp"
#include "judge/test_proof.hpp"
#include "measure/cards.hpp"
#include "measure/comparison.hpp"
#include "measure/gpu_lock.hpp"
#include "store/verdicts.hpp"
#include "support/process.hpp"

namespace kg::gate::commands {
namespace {

std::string find_sanitizer() {
  for (const char* candidate : {"compute-sanitizer", "/usr/local/cuda/bin/compute-sanitizer"}) {
    if (execute({.arguments = {candidate, "--version"}}).ok()) return candidate;
  }
  throw Stop{Effect::undecided, "compute-sanitizer was not found.",
             "Install it with the CUDA Toolkit, and put it on PATH."};
}

class TestCommand : public Command {
 public:
  Usage usage() override {
    const auto objection = [](const std::string& tool) {
      return tool == "memcheck" || tool == "racecheck" || tool == "initcheck" || tool == "synccheck"
                 ? ""
                 : "no tool of compute-sanitizer";
    };
    return {"test",
            "Run GoogleTest cases on a locked GPU",
            {{{.name = "--program", .value = &program_, .required = true},
              {"--filter", &filter_},
              {"--timeout", &timeout_s_},
              {.name = "--sanitizer", .value = &sanitizer_, .objection = objection},
              {"--host", &host_},
              {"--alone", &alone_},
              {"--all-gpus", &all_gpus_}},
             job_.options()},
            true};
  }

  int run() override {
    const Verdict verdict = job_.judge([&](const Suite& suite) { return test(suite); });
    if (verdict.fate() == Fate::unchanged) return kSkipExitCode;
    // GoogleTest has printed its own failures.
    if (!verdict.findings.empty() || verdict.tests.size() != 1) return Outputs{}.publish(verdict);
    const TestRow& row = verdict.tests.front();
    if (!row.note.empty()) {
      print(fmt::format("kernelgate: {} {}: {}\n", row.name, row.skipped ? "skipped" : "failed",
                        row.note.substr(0, row.note.find('\n'))));
    }
    return row.skipped ? kSkipExitCode : exit_code(row.effect);
  }

 private:
  // Sorted, so that two tests that lock several cards cannot wait for each other.
  [[nodiscard]] std::vector<Card> cards_for(const Suite& suite) const {
    if (host_) return {};
    if (const std::optional<Card> given = card_given_by_ctest(); given && !all_gpus_) return {*given};
    std::vector<Card> cards = find_cards(suite, Purpose::correctness);
    if (!all_gpus_) cards.resize(1);
    std::ranges::sort(cards, {}, &Card::uuid);
    return cards;
  }

  [[nodiscard]] Verdict test(const Suite& suite) const {
    const std::optional<Comparison> comparison = comparison_of_this_run(suite);
    if (comparison && comparison->unchanged_tests.contains(program_))
      return unchanged_verdict(job_.test_name);
    const TemporaryFolder folder;
    const std::filesystem::path report = folder.path() / "report.json";
    gate::Command command{
        .arguments = {program_, "--gtest_filter=" + filter_, "--gtest_output=json:" + report.string()},
        .limit = std::chrono::duration<double>{timeout_s_}};
    // A test may run a gate of its own, which is no part of this run.
    command.environment = {{kBaseVariable, ""}, {kDriver, ""}, {kNestedRun, ""}};
    const std::vector<Card> cards = cards_for(suite);
    std::list<GpuLock> locks;
    std::vector<std::string> uuids;
    for (const Card& card : cards) {
      uuids.push_back(card.uuid());
      locks.emplace_back(card.uuid(), alone_ || card.exclusive ? GpuLock::Use::alone : GpuLock::Use::shared);
      command.environment.merge(locks.front().child_environment());
      command.environment["CUDA_VISIBLE_DEVICES"] = join(uuids, ",");
    }
    if (!sanitizer_.empty()) {
      // The tests check API errors themselves, and provoke some. Guard bands and poison would hide what the
      // tools look for.
      command.arguments.insert(
          command.arguments.begin(),
          {find_sanitizer(), "--tool", sanitizer_, "--error-exitcode", std::to_string(kSanitizerFoundErrors),
           "--report-api-errors", "no", "--print-limit", "10"});
      command.environment["KERNELGATE_SANITIZER"] = sanitizer_;
    }

    const Exit exit = execute(command);
    print(exit.output);
    if (folder.is_full()) {
      throw Stop{Effect::undecided,
                 fmt::format("The temporary folder {} is full, so the test could not write its results.",
                             folder.path().parent_path().string()),
                 "Make room there, or set TMPDIR to another folder."};
    }
    const std::string bytes = bytes_if_present(report);
    const TestCases cases = bytes.empty() ? TestCases{} : parse_test_cases(bytes, report);
    Verdict verdict{.tests = {judge_test(job_.test_name.empty() ? filter_ : job_.test_name,
                                         {exit.code, exit.describe(), exit.output, cases, sanitizer_})}};
    verdict.add_step(Effect::fail, fmt::format("Fix the failed tests. Rerun one with: {} --gtest_filter={}",
                                               shell_word(program_), shell_word(filter_)));
    if (!cards.empty()) verdict.label(label_for(cards.front(), suite), "");
    return verdict;
  }

  std::string program_;
  std::string filter_ = "*";
  std::string sanitizer_;  // a tool of compute-sanitizer
  double timeout_s_ = 600;
  bool host_ = false;
  bool alone_ = false;
  bool all_gpus_ = false;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> test_command() {
  return std::make_unique<TestCommand>();
}

}  // namespace kg::gate::commands
