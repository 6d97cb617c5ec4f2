// What runs of unchanged code say about a runner.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace kg::gate {

struct Noise {
  std::string name;
  double time_us = 0;
  double deviation = 0;   // between processes, as a fraction; the next three are fractions too
  double worst = 0;       // the slowest process over the median
  double detectable = 0;  // with five baseline runs and one new run
  double tolerance = 0;   // proposed: the policy's, unless that is too tight for this runner
  bool needs_wider_tolerance = false;
  std::string gpu;
  std::size_t false_alarms = 0;
};

struct Calibration {
  std::vector<Noise> benchmarks;
  std::size_t trials = 0;  // one run each, judged alone against a baseline of five others
  std::set<std::size_t> red_trials;
};

}  // namespace kg::gate
