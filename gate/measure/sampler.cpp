#include "measure/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/units.hpp"

namespace kg::gate {
namespace {

// The runs so far, judged as if they were the last and as if more could follow.
struct Outlook {
  Verdict spent;
  Verdict unhurried;
};

Outlook outlook_of(const Trial& trial, Conditions conditions) {
  conditions.budget.spent = true;
  Outlook outlook{.spent = trial.judge(conditions)};
  conditions.budget.spent = false;
  outlook.unhurried = trial.judge(conditions);  // last, since a trial goes on from its latest verdict
  return outlook;
}

// Whether to stop now would give this effect to a row that more runs could still change.
bool haste_would_give(Effect effect, const Outlook& outlook) {
  const auto& [spent, unhurried] = outlook;
  const auto any_of = [&](const auto& rows, const auto& spent_rows) {
    return std::ranges::any_of(rows, [&](const auto& row) {
      return row.open && std::ranges::any_of(spent_rows, [&](const Item& other) {
               return other.name == row.name && other.effect == effect;
             });
    });
  };
  return any_of(unhurried.benchmarks, spent.benchmarks) || any_of(unhurried.rules, spent.rules) ||
         any_of(unhurried.budgets, spent.budgets);
}

// Whether to stop now could cost the verdict, and not only sight.
bool deserves_overtime(const Outlook& outlook) {
  return haste_would_give(Effect::undecided, outlook) ||
         std::ranges::any_of(outlook.unhurried.benchmarks,
                             [](const Row& row) { return row.open && row.likely_slower && !row.waived; });
}

}  // namespace

Verdict settle(Trial& trial, Conditions conditions, const Surroundings& surroundings) {
  constexpr double kOvertime = 4;
  const double start = surroundings.seconds();
  Budget& budget = conditions.budget;
  budget.runs = trial.looks().back();
  Verdict verdict;
  std::set<std::string> open;
  std::size_t rounds = 0;
  std::size_t fewest_rounds = 5;
  for (const std::size_t look : trial.looks()) {
    surroundings.tell(rounds == 0 ? "measuring"
                                  : fmt::format("measuring {} again, up to {} times in all",
                                                count_of(open.size(), "benchmark"), look));
    const auto measure_for = [&](double seconds) {
      for (; rounds < look && (rounds < fewest_rounds || surroundings.seconds() < start + seconds); ++rounds)
        trial.measure(open);
    };
    measure_for(surroundings.budget_seconds);
    if (rounds < look && deserves_overtime(outlook_of(trial, conditions)))
      measure_for(kOvertime * surroundings.budget_seconds);
    if (rounds < std::min(look, kRunsToBeSure) &&
        haste_would_give(Effect::fail, outlook_of(trial, conditions))) {
      fewest_rounds = kRunsToBeSure;
      measure_for(0);
    }
    budget.spent = rounds < look || rounds == budget.runs;
    verdict = trial.judge(conditions);
    open = unsettled(verdict);
    if (open.empty()) break;
  }
  // Contention only slows a kernel down, so a pass stands.
  if (verdict.effect() == Effect::pass) return verdict;
  conditions.disturbance = surroundings.disturbance();
  return trial.judge(conditions);
}

}  // namespace kg::gate
