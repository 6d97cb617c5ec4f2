#include "baselines/loosened_budgets.hpp"

#include <algorithm>

#include "judge/budgets.hpp"

namespace kg::gate {
namespace {

Reasons demand_of(const CounterBudget& budget) {
  if (!budget.limit) return {{Why::budget_of_no_worse, budget.counter}};
  return {{budget.lower_is_better ? Why::budget_of_at_most : Why::budget_of_at_least, budget.counter,
           Amount{budget.counter, *budget.limit}}};
}

}  // namespace

Reasons loosened_counters(const Measured& before, const Measured& after, const Limits& limits) {
  Reasons changes;
  for (const CounterBudget& budget : limits.budgets) {
    const std::optional<double> old_value = value_in(before, budget);
    const std::optional<double> new_value = value_in(after, budget);
    if (budget.limit || !old_value) continue;
    if (!new_value) {
      changes.emplace_back(Why::recorded_counter_removed, budget.counter);
    } else if (excess(budget, *new_value, *old_value) > 0) {
      changes.emplace_back(Why::recorded_counter_worse, budget.counter, Amount{budget.counter, *old_value},
                           Amount{budget.counter, *new_value});
    }
  }
  return changes;
}

Reasons loosened_budgets(const Limits& before, const Limits& after) {
  Reasons changes;
  for (const CounterBudget& old : before.budgets) {
    const auto now = std::ranges::find_if(after.budgets,
                                          [&](const CounterBudget& budget) { return budget.replaces(old); });
    if (now == after.budgets.end()) {
      changes.emplace_back(Why::budget_removed, demand_of(old));
    } else if (old.limit && excess(old, now->limit.value_or(0), *old.limit) > 0) {
      changes.emplace_back(Why::budget_moved, demand_of(old), Amount{old.counter, now->limit.value_or(0)});
    } else if (now->tolerance != old.tolerance &&
               now->tolerance.value_or(after.tolerance) > old.tolerance.value_or(0)) {
      changes.emplace_back(Why::budget_tolerates_more, demand_of(old));
    }
  }
  return changes;
}

}  // namespace kg::gate
