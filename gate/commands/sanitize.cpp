// The sanitizer's share of a pull request.
#include "measure/tests/sanitize.hpp"
#include "commands/publish.hpp"
#include "measure/cards/card_slots.hpp"
#include "measure/cards/cards.hpp"
#include "plan/comparison.hpp"

namespace kg::gate::commands {
namespace {

class SanitizeCommand : public Command {
 public:
  Usage usage() override {
    return {"sanitize", "Run memcheck and racecheck on the test programs that changed", {job_.options()}};
  }

  int run() override {
    const Verdict verdict = job_.judge([&](const Suite& suite) { return check(suite); });
    if (verdict.outcome() == Outcome::unchanged) return kSkipExitCode;
    const int code = job_.outputs.publish(verdict);
    return verdict.outcome() == Outcome::skipped ? kSkipExitCode : code;
  }

 private:
  [[nodiscard]] Verdict check(const Suite& suite) const {
    const std::vector<std::string> targets = changed_sanitized_targets(suite, comparison_of_this_run(suite));
    const std::string name = job_.test_name.empty() ? "sanitize" : job_.test_name;
    if (targets.empty()) return unchanged_verdict(name);
    const CardSlot slot{suite, !job_.test_name.empty()};
    const Card& card = slot.card();
    Verdict verdict = sanitize(suite, targets, card, name);
    verdict.label(label_for(card, suite), "");
    return verdict;
  }

  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> sanitize_command() {
  return std::make_unique<SanitizeCommand>();
}

}  // namespace kg::gate::commands
