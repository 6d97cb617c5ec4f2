// The policy's limits on a time, in microseconds.
#pragma once

#include <numbers>

#include "model/policy.hpp"
#include "model/run.hpp"

namespace kg::gate {

// The slowdown that passes against a baseline, and in pairs: the tolerance, or the floor if that is more.
double tolerance_us(double time_us, const Limits& limits);
double paired_tolerance_us(double time_us, const Limits& limits);

// Whether the accepted `time_us` is further from the best accepted time than the limits allow.
bool has_drifted(double time_us, double best_us, const Limits& limits);

// Hosts differ by tens of percent. A time that depends on the host has moved far at halfway to a doubling, so
// that code which is twice as slow moves either this time or the host's others that far.
inline constexpr double kFarMove = std::numbers::sqrt2;

// Whether the slowest process of `now` is far slower than every process of `before`.
bool has_a_far_slower_process(const std::vector<double>& before_us, const std::vector<double>& now_us);

// A host that stalls now and then gives tails of several percent, so only a large growth counts.
inline constexpr double kTailTolerance = 0.25;
bool tail_has_grown(const Measured& before, const Measured& after);

}  // namespace kg::gate
