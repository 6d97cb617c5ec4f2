// The share of the sanitizer, and that of the delays, in a CTest run.
#include "measure/tests/sanitize.hpp"
#include "commands/publish.hpp"
#include "measure/cards/card_slots.hpp"
#include "measure/cards/cards.hpp"
#include "measure/tests/test_run.hpp"
#include "plan/comparison.hpp"
#include "race/hunt.hpp"
#include "store/suite.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

std::string shown_command(const SanitizedTest& test) {
  std::vector<std::string> words = test.words();
  if (!test.command.empty()) words = {"ctest", words[1], words[2], "--output-on-failure"};
  return shell_line(words);
}

class SanitizeCommand : public Command {
 public:
  Usage usage() override {
    return {"sanitize",
            "Run memcheck and racecheck, or delays, on the tests that changed",
            {{{"--delays", &delays_}, {"--nightly", &nightly_}}, job_.options()}};
  }

  int run() override {
    const Verdict verdict = job_.judge([&](const Suite& suite) { return check(suite); });
    if (verdict.outcome() == Outcome::unchanged) return kSkipExitCode;
    const int code = job_.outputs.publish(verdict);
    return verdict.outcome() == Outcome::skipped ? kSkipExitCode : code;
  }

 private:
  [[nodiscard]] std::string name() const { return job_.test_name.empty() ? "sanitize" : job_.test_name; }

  [[nodiscard]] std::chrono::duration<double> time_limit() const {
    if (nightly_) return seconds_setting("KERNELGATE_NIGHTLY_SECONDS", "600");
    return seconds_setting(delays_ ? "KERNELGATE_RACE_SECONDS" : "KERNELGATE_SANITIZER_SECONDS", "60");
  }

  [[nodiscard]] Verdict check(const Suite& suite) const {
    const std::optional<Comparison> comparison = comparison_of_this_run(suite);
    std::vector<SanitizedTest> tests =
        nightly_ ? all_sanitized_tests(suite) : changed_sanitized_tests(suite, comparison);
    // At night each program with SANITIZE has tests of its own for the sanitizer.
    if (nightly_ && !delays_)
      std::erase_if(tests, [](const SanitizedTest& test) { return test.command.empty(); });
    if (tests.empty()) return unchanged_verdict(name());
    const CardSlot slot{suite, !job_.test_name.empty()};
    const Card& card = slot.card();
    Verdict verdict = delays_ ? delay(suite, tests, card, comparison ? comparison->commit : "")
                              : sanitize(suite, tests, card, name(), time_limit());
    verdict.label(label_for(card, suite), "");
    return verdict;
  }

  [[nodiscard]] Verdict delay(const Suite& suite, const std::vector<SanitizedTest>& tests, const Card& card,
                              const std::string& base) const {
    const RaceTools tools = find_race_tools(suite, card);
    const LockedCards cards{{card}, GpuLock::Use::shared};
    Verdict verdict;
    std::vector<RaceTest> subjects;
    for (const SanitizedTest& test : tests) {
      if (test.says("NoDelays")) {
        verdict.add_unchecked(test.name(), Why::left_out_of_delays);
        continue;
      }
      subjects.push_back({test.name(),
                          {.arguments = test.words(),
                           .environment = variables_for_a_test(cards),
                           .limit = std::chrono::minutes{10}},
                          shown_command(test),
                          !test.command.empty()});
    }
    Sites sites{
        tools.disassembler,
        suite.origin ? ChangedLines{} : ChangedLines::since(suite.source_dir, base.empty() ? "HEAD" : base)};
    progress("running tests under delays");
    // Each night tries other schedules.
    const std::uint64_t seed = nightly_ ? std::hash<std::string>{}(today()) % 100'000 : 1;
    verdict.merge(hunt(subjects, tools, sites,
                       {.name = name(),
                        .seed = seed,
                        .effort = nightly_ ? Effort::thorough : Effort::quick,
                        .time_limit = time_limit(),
                        .at_once = processes_at_once(card),
                        .is_in_a_gate = true,
                        .program = program_for_a_shell(suite.source_dir)}));
    return verdict;
  }

  bool delays_ = false;
  bool nightly_ = false;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> sanitize_command() {
  return std::make_unique<SanitizeCommand>();
}

}  // namespace kg::gate::commands
