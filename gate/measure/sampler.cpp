#include "measure/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/units.hpp"

namespace kg::gate {

Verdict settle(Trial& trial, Conditions conditions, const Surroundings& surroundings) {
  constexpr std::size_t kFewestAffordable = 5;
  const std::vector<std::size_t> looks = trial.looks();
  const double deadline = surroundings.seconds() + surroundings.budget_seconds;
  Budget& budget = conditions.budget;
  budget.runs = looks.back();
  Verdict verdict;
  std::set<std::string> open;
  std::size_t rounds = 0;
  for (const std::size_t look : looks) {
    surroundings.tell(rounds == 0 ? "measuring"
                                  : fmt::format("measuring {} again, up to {} times in all",
                                                count_of(open.size(), "benchmark"), look));
    for (; rounds < std::min(look, budget.runs); ++rounds) {
      const double start = surroundings.seconds();
      trial.measure(open);
      const double now = surroundings.seconds();
      const double affordable =
          static_cast<double>(rounds + 1) + std::max(deadline - now, 0.0) / std::max(now - start, 1e-9);
      budget.runs =
          std::max(kFewestAffordable,
                   static_cast<std::size_t>(std::min(affordable, static_cast<double>(looks.back()))));
    }
    budget.spent = rounds >= budget.runs;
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
