#include "judge/budgets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "explain/causes.hpp"
#include "model/counts.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

bool is_whole(double value) {
  return value == std::round(value);
}

// Positive if `value` is on the wrong side of `bound`. A mean of counts may differ in its last bit.
double excess(const CounterBudget& budget, double value, double bound) {
  const double over = budget.lower_is_better ? value - bound : bound - value;
  return std::abs(over) <= 1e-12 * std::abs(bound) ? 0 : over;
}

// A count is held exactly. What was measured, such as a rate, is as uncertain as a time.
double tolerance_of(const CounterBudget& budget, double before, double after, const Limits& limits) {
  const bool is_a_count = is_traced_count(budget.counter) || (is_whole(before) && is_whole(after));
  return budget.tolerance.value_or(is_a_count ? 0 : limits.tolerance);
}

// A limit holds for each pass through a range, and not only on average.
std::optional<double> value_in(const Measured& measured, const CounterBudget& budget) {
  if (!measured.counters.contains(budget.counter)) return std::nullopt;
  const std::string highest = most_of(budget.counter);
  const bool wants_highest = budget.limit && budget.lower_is_better && is_traced_count(budget.counter);
  return measured.counters.at(wants_highest && measured.counters.contains(highest) ? highest
                                                                                   : budget.counter);
}

// Nothing unless every process reports it.
std::vector<double> values_in(const std::vector<Run>& runs, const std::string& name,
                              const CounterBudget& budget) {
  std::vector<double> values;
  for (const Run& run : runs) {
    if (!run.benchmarks.contains(name)) continue;
    const std::optional<double> value = value_in(run.benchmarks.at(name), budget);
    if (!value) return {};
    values.push_back(*value);
  }
  return values;
}

void set_status(BudgetRow& row, RuleStatus status, Effect effect, const std::string& note = "") {
  row.status = status;
  row.effect = effect;
  row.add_note(note);
}

std::string why_it_lacks(const Measured& measured, const std::string& counter) {
  if (measured.status == RunStatus::unmeasured) return measured.message;
  if (!measured.why_untraced.empty()) return measured.why_untraced;
  if (measured.identity.is_traced() && counter == "peak_device_bytes")
    return "some of its memory cannot be counted, such as that in a pool of CuPy, JAX or RMM";
  std::vector<std::string> names;
  for (const auto& [name, value] : measured.counters) {
    if (name != counter) names.push_back(name);
  }
  return fmt::format("it does not report a number for {} in every process; its other counters are: {}",
                     counter, names.empty() ? "none" : shortened(join(names), 300));
}

// Its mean is beyond the bound, but it is no exact count.
void judge_noisy(BudgetRow& row, const CounterBudget& budget, const std::vector<double>& values, double over,
                 const Limits& limits, const Conditions& conditions) {
  // A reference was measured too, and is taken to be as uncertain.
  const double margin = margin_of_mean(values, conditions) * (budget.limit ? 1 : std::numbers::sqrt2);
  row.within_noise = over <= margin;
  if (row.within_noise || !enough_to_fail(values.size(), conditions.budget)) {
    row.open = !conditions.budget.spent && values.size() < conditions.budget.runs;
    const bool passes =
        conditions.budget.runs != 0 && !row.open && over <= limits.must_see * std::abs(row.bound.value_or(0));
    set_status(row, RuleStatus::undecided, passes ? Effect::pass : Effect::undecided,
               fmt::format("noise of ±{} could explain it", format_count(budget.counter, margin)));
  } else if (!conditions.disturbance.empty()) {
    set_status(row, RuleStatus::undecided, Effect::undecided, "beyond it, but " + conditions.disturbance);
  } else {
    set_status(row, RuleStatus::broken, Effect::fail);
  }
}

std::string describe(const CounterBudget& budget) {
  if (!budget.limit) return "no worse " + budget.counter;
  return fmt::format("{} of at {} {}", budget.counter, budget.lower_is_better ? "most" : "least",
                     format_count(budget.counter, *budget.limit));
}

}  // namespace

BudgetRow judge_budget(const CounterBudget& budget, const std::string& name, const std::vector<Run>& runs,
                       const Measured& measured, const Measured* before, const Limits& limits,
                       const Conditions& conditions) {
  BudgetRow row{{.name = budget.name_for(name)}, RuleStatus::holds,        name, budget.counter,
                budget.lower_is_better,          !budget.limit.has_value()};
  row.place = budget.scope.place;
  row.bound = budget.limit;
  const std::vector<double> values = values_in(runs, name, budget);
  if (values.empty() || measured.status == RunStatus::unmeasured) {
    if (measured.status == RunStatus::skipped && !measured.identity.is_traced()) {
      set_status(row, RuleStatus::skipped, Effect::pass, "the benchmark was skipped");
    } else {
      set_status(row, RuleStatus::undecided, Effect::undecided, why_it_lacks(measured, budget.counter));
    }
    return row;
  }
  const auto [least, most] = std::ranges::minmax(values);
  const bool is_count = is_traced_count(budget.counter) || std::ranges::all_of(values, is_whole);
  // One wait in one process breaks "no waits".
  const bool is_limited_count = budget.limit && is_traced_count(budget.counter);
  const bool reference_varies = before != nullptr && before->counters.contains(most_of(budget.counter));
  const bool is_exact = is_limited_count || (is_count && least == most && !reference_varies);
  const double worst = budget.lower_is_better ? most : least;
  const double value = is_exact ? worst : estimate(values).mean;
  row.value = value;
  if (before != nullptr) row.reference = value_in(*before, budget);
  if (!budget.limit && !row.reference) {
    if (before == nullptr || before->status == RunStatus::skipped) {
      set_status(row, RuleStatus::reported, Effect::pass, "it has no reference yet");
    } else {
      set_status(row, RuleStatus::missing, Effect::undecided);
    }
    return row;
  }
  if (!budget.limit) {
    const double reference = row.reference.value_or(0);
    const double slack = std::abs(reference) * tolerance_of(budget, reference, worst, limits);
    row.bound = reference + (budget.lower_is_better ? slack : -slack);
  }
  const double over = excess(budget, value, row.bound.value_or(0));
  if (over <= 0) return row;
  if (is_exact) {
    set_status(row, RuleStatus::broken, Effect::fail);
  } else {
    judge_noisy(row, budget, values, over, limits, conditions);
  }
  if (before != nullptr && row.status == RuleStatus::broken) row.causes = compare_work(*before, measured);
  return row;
}

void advise_on_budgets(Verdict& verdict, const std::string& how_to_accept) {
  const auto broken = std::ranges::find(verdict.budgets, Effect::fail, &Item::effect);
  if (broken == verdict.budgets.end()) return;
  verdict.add_step(Effect::fail,
                   broken->is_relative
                       ? "Keep to the budget, or accept the change: " + how_to_accept
                       : "Keep to the budget, or change it in the policy and record the reason there.");
}

bool counter_has_moved(const CounterBudget& budget, double before, double after, const Limits& limits) {
  return std::abs(after - before) > std::abs(before) * tolerance_of(budget, before, after, limits);
}

std::string loosened_counters(const Measured& before, const Measured& after, const Limits& limits) {
  std::vector<std::string> changes;
  for (const CounterBudget& budget : limits.budgets) {
    const std::optional<double> old_value = value_in(before, budget);
    const std::optional<double> new_value = value_in(after, budget);
    if (budget.limit || !old_value) continue;
    if (!new_value) {
      changes.push_back(fmt::format("its recorded {} is removed", budget.counter));
    } else if (excess(budget, *new_value, *old_value) > 0) {
      changes.push_back(fmt::format("its recorded {} goes from {} to {}", budget.counter,
                                    format_count(budget.counter, *old_value),
                                    format_count(budget.counter, *new_value)));
    }
  }
  return join(changes);
}

std::vector<std::string> loosened_budgets(const Limits& before, const Limits& after) {
  std::vector<std::string> changes;
  for (const CounterBudget& old : before.budgets) {
    const auto now = std::ranges::find_if(after.budgets,
                                          [&](const CounterBudget& budget) { return budget.replaces(old); });
    if (now == after.budgets.end()) {
      changes.push_back(fmt::format("its budget for {} is removed", describe(old)));
    } else if (old.limit && excess(old, now->limit.value_or(0), *old.limit) > 0) {
      changes.push_back(fmt::format("its budget for {} goes to {}", describe(old),
                                    format_count(old.counter, now->limit.value_or(0))));
    } else if (now->tolerance != old.tolerance &&
               now->tolerance.value_or(after.tolerance) > old.tolerance.value_or(0)) {
      changes.push_back(fmt::format("its budget for {} may tolerate more", describe(old)));
    }
  }
  return changes;
}

}  // namespace kg::gate
