// The policy's limits on a time, in microseconds.
#pragma once

#include "model/policy.hpp"
#include "model/run.hpp"

namespace kg::gate {

// The slowdown that passes against a baseline, and in pairs: the tolerance, or the floor if that is more.
double tolerance_us(double time_us, const Limits& limits);
double paired_tolerance_us(double time_us, const Limits& limits);

// Whether the accepted `time_us` is further from the best accepted time than the limits allow.
bool has_drifted(double time_us, double best_us, const Limits& limits);

// A host that stalls now and then gives tails of several percent, so only a large growth counts.
inline constexpr double kTailTolerance = 0.25;
bool tail_has_grown(const Measured& before, const Measured& after);

}  // namespace kg::gate
