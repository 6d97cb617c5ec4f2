// Puts counts and counters to the sequential rule, as the policy's budgets ask.
#pragma once

#include "judge/assessment.hpp"

namespace kg::gate {

Assessed<BudgetRow> assess_budget(const Assessment& assessment, const CounterBudget& budget,
                                  const std::string& name);

// The value that the budget is about. Nothing if the benchmark does not report it.
std::optional<double> value_in(const Measured& measured, const CounterBudget& budget);

// Positive if `value` is on the wrong side of `bound`.
double excess(const CounterBudget& budget, double value, double bound);

// Whether the counter is one of a trace's, or these values of it are whole numbers.
bool is_a_count(const CounterBudget& budget, const std::vector<double>& values);

// How much worse than `reference` still passes. A count that varies between processes is treated like a time.
double tolerance_of(const CounterBudget& budget, double reference, bool is_count, bool varies,
                    const Limits& limits);

}  // namespace kg::gate
