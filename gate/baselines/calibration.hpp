// How noisy a runner is, from runs of unchanged code.
#pragma once

#include "judge/evidence.hpp"
#include "model/calibration.hpp"

namespace kg::gate {

inline constexpr std::size_t kFewestCalibrationRuns = kRunsForABaseline + 1;

// Throws InputError if there are too few runs, or a benchmark failed.
Calibration calibrate(const std::vector<Run>& runs, const Policy& policy, const Conditions& conditions);

}  // namespace kg::gate
