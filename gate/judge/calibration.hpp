// How noisy a runner is, from runs of unchanged code.
#pragma once

#include "judge/compare.hpp"

namespace kg::gate {

inline constexpr std::size_t kFewestCalibrationRuns = kRunsForABaseline + 1;

struct Noise {
  std::string name;
  double time_us = 0;
  double deviation = 0;   // between processes, as a fraction; the next three are fractions too
  double worst = 0;       // the slowest process over the median
  double detectable = 0;  // with five baseline runs and one new run
  double tolerance = 0;   // proposed: the policy's, unless that is too tight for this runner
  bool needs_wider_tolerance = false;
  std::size_t false_alarms = 0;
};

struct Calibration {
  std::vector<Noise> benchmarks;
  std::size_t trials = 0;  // one run each, judged alone against a baseline of five others
  std::set<std::size_t> red_trials;
};

// Throws InputError if there are too few runs, or a benchmark failed.
Calibration calibrate(const std::vector<Run>& runs, const Policy& policy, const Conditions& conditions);

}  // namespace kg::gate
