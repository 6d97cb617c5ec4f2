#include "judge/tolerances.hpp"

#include <algorithm>

namespace kg::gate {
namespace {

// Events resolve about 0.5 µs. In one pair of builds on one card, far less of that shows.
constexpr double kDefaultFloorUs = 0.5;
constexpr double kPairedFloorUs = 0.1;

// The default floor must not hide the doubling of a kernel that was timed many to a sample, or of CPU code.
double floor_us(double time_us, const Limits& limits, double default_us) {
  constexpr double kLargestShare = 0.2;
  constexpr double kShortestOnAGpuUs = 0.25;
  return limits.floor_us.value_or(
      time_us < kShortestOnAGpuUs ? 0 : std::min(default_us, kLargestShare * time_us));
}

}  // namespace

double tolerance_us(double time_us, const Limits& limits) {
  return std::max(limits.tolerance * time_us, floor_us(time_us, limits, kDefaultFloorUs));
}

double paired_tolerance_us(double time_us, const Limits& limits) {
  return std::max(limits.tolerance_in_pairs() * time_us, floor_us(time_us, limits, kPairedFloorUs));
}

bool has_drifted(double time_us, double best_us, const Limits& limits) {
  return limits.gate_time && time_us - best_us > std::max(limits.drift_limit * best_us,
                                                          floor_us(best_us, limits, kDefaultFloorUs));
}

bool has_a_far_slower_process(const std::vector<double>& before_us, const std::vector<double>& now_us) {
  return std::ranges::max(now_us) > kFarMove * std::ranges::max(before_us);
}

bool tail_has_grown(const Measured& before, const Measured& after) {
  const double usual = before.counter(kTailCounter);
  return usual > 0 && after.counter(kTailCounter) > (1 + kTailTolerance) * std::max(usual, 1.0);
}

}  // namespace kg::gate
