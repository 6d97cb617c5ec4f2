// How a baseline's counters, or a policy's budgets, let through what they did not before.
#pragma once

#include "model/policy.hpp"
#include "model/run.hpp"

namespace kg::gate {

Reasons loosened_counters(const Measured& before, const Measured& after, const Limits& limits);
Reasons loosened_budgets(const Limits& before, const Limits& after);

}  // namespace kg::gate
