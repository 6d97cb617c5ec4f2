#include "measure/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/units.hpp"

namespace kg::gate {
namespace {

// The benchmarks that fail only because the budget is spent.
std::set<std::string> blamed_in_haste(const Verdict& spent, Verdict unhurried) {
  const auto keep_those_that_fail = [](auto& rows, const auto& judged) {
    std::erase_if(rows, [&](const Item& row) {
      return std::ranges::none_of(
          judged, [&](const Item& other) { return other.name == row.name && other.effect == Effect::fail; });
    });
  };
  keep_those_that_fail(unhurried.benchmarks, spent.benchmarks);
  keep_those_that_fail(unhurried.rules, spent.rules);
  keep_those_that_fail(unhurried.budgets, spent.budgets);
  return unsettled(unhurried);
}

}  // namespace

Verdict settle(Trial& trial, Conditions conditions, const Surroundings& surroundings) {
  constexpr std::size_t kFewestRounds = 5;
  constexpr double kOvertime = 4;
  const double start = surroundings.seconds();
  Budget& budget = conditions.budget;
  budget.runs = trial.looks().back();
  Verdict verdict;
  std::set<std::string> open;
  std::size_t rounds = 0;
  for (const std::size_t look : trial.looks()) {
    surroundings.tell(rounds == 0 ? "measuring"
                                  : fmt::format("measuring {} again, up to {} times in all",
                                                count_of(open.size(), "benchmark"), look));
    // To stop now would cost the verdict, and not only sight.
    const bool is_at_stake = std::ranges::any_of(
        verdict.benchmarks, [](const Row& row) { return row.open && row.effect != Effect::pass; });
    const double deadline = start + surroundings.budget_seconds * (is_at_stake ? kOvertime : 1);
    const auto has_time = [&] { return rounds < kFewestRounds || surroundings.seconds() < deadline; };
    for (; rounds < look && has_time(); ++rounds) trial.measure(open);
    budget.spent = rounds < look || rounds == budget.runs;
    verdict = trial.judge(conditions);
    open = unsettled(verdict);
    if (open.empty()) break;
  }
  if (budget.spent && rounds < kRunsToBeSure && verdict.effect() == Effect::fail) {
    Conditions unhurried = conditions;
    unhurried.budget.spent = false;
    open = blamed_in_haste(verdict, trial.judge(unhurried));
    for (; rounds < kRunsToBeSure && !open.empty(); ++rounds) trial.measure(open);
    verdict = trial.judge(conditions);
  }
  // Contention only slows a kernel down, so a pass stands.
  if (verdict.effect() == Effect::pass) return verdict;
  conditions.disturbance = surroundings.disturbance();
  return trial.judge(conditions);
}

}  // namespace kg::gate
