#include "measure/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/units.hpp"

namespace kg::gate {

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
  // Contention only slows a kernel down, so a pass stands.
  if (verdict.effect() == Effect::pass) return verdict;
  conditions.disturbance = surroundings.disturbance();
  return trial.judge(conditions);
}

}  // namespace kg::gate
