// How much of a slowdown a baseline's entry lets through.
#pragma once

#include "model/baseline.hpp"
#include "model/policy.hpp"

namespace kg::gate {

// The slowdown that these runs, as a baseline, would hide however long a gate measured.
double uncertainty_us(const Measured& baseline);
// Whether that is within the tolerance.
bool is_precise(const Measured& measured, const Limits& limits);
// And whether an outlier among them, if there is one, is known to be rare and not a second speed.
bool has_enough_runs(const Measured& measured, const Limits& limits);

double slowest_passing_us(const Entry& entry, const Limits& limits);

// How `after` lets through something that `recorded` would have failed. `after` is null for a removal.
Reasons loosening(const Entry& recorded, const Entry* after, const Limits& limits);

}  // namespace kg::gate
