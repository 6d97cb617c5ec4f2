// Runs GoogleTest cases and prints their output. Passing needs proof that they ran.
#include <fmt/format.h>

#include "commands/publish.hpp"
#include "measure/cards/card_slots.hpp"
#include "measure/cards/cards.hpp"
#include "measure/sources/tracing.hpp"
#include "measure/tests/batches.hpp"
#include "measure/tests/test_run.hpp"
#include "plan/comparison.hpp"
#include "plan/coverage.hpp"
#include "report/sentences.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"

namespace kg::gate::commands {
namespace {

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
              {"--batch-of", &batch_of_},
              {"--all-gpus", &all_gpus_}},
             job_.options()}};
  }

  int run() override {
    if (!batch_of_.empty()) return run_ahead();
    const Verdict verdict = job_.judge([&](const Suite& suite) { return test(suite); });
    if (verdict.outcome() == Outcome::unchanged) return kSkipExitCode;
    // GoogleTest has printed its own failures.
    if (!verdict.findings.empty() || verdict.tests.size() != 1) {
      const int code = job_.outputs.publish(verdict);
      return verdict.outcome() == Outcome::skipped ? kSkipExitCode : code;
    }
    const TestRow& row = verdict.tests.front();
    if (const std::string note = report::describe(row.reasons); !note.empty()) {
      print(fmt::format("kernelgate: {} {}: {}\n", row.name, row.skipped ? "skipped" : "failed",
                        note.substr(0, note.find('\n'))));
    }
    return row.skipped ? kSkipExitCode : exit_code(row.effect);
  }

 private:
  [[nodiscard]] std::vector<Card> cards_for(const Suite& suite, std::optional<CardSlot>& slot) const {
    if (host_) return {};
    if (!all_gpus_) return {slot.emplace(suite, !job_.test_name.empty()).card()};
    return find_cards(suite, Purpose::correctness);
  }

  [[nodiscard]] TestProcess run_cases(const Suite& suite, const std::string& filter,
                                      const Variables& variables, bool is_shown = true) {
    std::optional<CardSlot> slot;
    cards_ = cards_for(suite, slot);
    const LockedCards locked{cards_, alone_ ? GpuLock::Use::alone : GpuLock::Use::shared};
    TestRequest request{program_, filter, sanitizer_, timeout_s_};
    if (sanitizer_.empty()) {
      request.variables = variables;
    } else {
      request.sanitizer = find_sanitizer(suite);
    }
    for (;; ++request.attempt) {
      TestProcess process = TestRun{request, locked}.finish();
      if (is_shown) print(process.output);
      if (!needs_another_attempt(process)) return process;
    }
  }

  // While the base is built, so before it is known which kernels have changed.
  int run_ahead() {
    const Suite suite = read_manifest(job_.build);
    run_batch(suite, batch_of_, [&](const std::string& filter) {
      return run_cases(suite, filter, listing_launches(RunFiles{suite}.tested()), false);
    });
    return 0;
  }

  [[nodiscard]] Verdict test(const Suite& suite) {
    const std::optional<Comparison> comparison = comparison_of_this_run(suite);
    if (comparison && comparison->unchanged_tests.contains(program_))
      return unchanged_verdict(job_.test_name);
    const Variables variables = variables_for_coverage(suite, comparison);
    const std::string filter = filter_ == "*" && !sanitizer_.empty() ? cases_for(sanitizer_) : filter_;
    const std::optional<TestProcess> shared = result_from_batch(
        suite, program_, filter,
        [&](const std::string& cases) { return run_cases(suite, cases, variables, false); });
    const TestProcess process = shared ? *shared : run_cases(suite, filter, variables);
    if (shared) print(process.output);
    Verdict verdict{.tests = {judge_test(job_.test_name.empty() ? filter_ : job_.test_name, process)}};
    const TestRow& row = verdict.tests.front();
    note_earlier_attempts(verdict, row, process);
    for (const std::string& what : process.unchecked)
      verdict.add_unchecked(shared ? row.name.substr(0, row.name.size() - filter.size() - 1) : row.name,
                            {Why::quotation, what});
    if (row.effect == Effect::pass && has_failed_in_a_batch(suite, program_, filter))
      verdict.add_finding(Effect::pass, {Why::failed_beside_other_cases, row.name});
    if (suite.unsanitized.contains(program_) && !row.skipped)
      verdict.add_unchecked(row.name, Why::not_sanitized);
    verdict.add_step(Effect::fail, {Why::rerun_one_test, shell_word(program_), shell_word(filter)});
    if (!cards_.empty()) verdict.label(label_for(cards_.front(), suite), "");
    return verdict;
  }

  std::string program_;
  std::string batch_of_;     // the program that this one is a copy of
  std::vector<Card> cards_;  // that it ran on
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
