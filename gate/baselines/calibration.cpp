#include "baselines/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/combine.hpp"
#include "judge/times.hpp"
#include "judge/tolerances.hpp"
#include "model/error.hpp"
#include "model/statistics.hpp"

namespace kg::gate {
namespace {

// Every five consecutive runs serve as the baseline once, so that a runner that drifts shows it.
template <class Visit>
void for_each_trial(const Measured& all, const Visit& visit) {
  const std::size_t count = all.runs_us.size();
  std::size_t trial = 0;
  for (std::size_t first = 0; first < count; ++first) {
    Measured baseline{.error_us = all.error_us};
    for (std::size_t i = 0; i < kRunsForABaseline; ++i) {
      baseline.runs_us.push_back(all.runs_us[(first + i) % count]);
    }
    for (std::size_t i = kRunsForABaseline; i < count; ++i) {
      visit(trial++, baseline,
            Measured{.runs_us = {all.runs_us[(first + i) % count]}, .error_us = all.error_us});
    }
  }
}

}  // namespace

Calibration calibrate(const std::vector<Run>& runs, const Policy& policy, const Conditions& conditions) {
  if (runs.size() < kFewestCalibrationRuns) {
    throw InputError{
        fmt::format("calibration needs at least {} runs, and has {}", kFewestCalibrationRuns, runs.size())};
  }
  const std::string gpu = gpu_key(common_environment(runs));
  const Measurements measurements = combine(runs);
  Calibration calibration{.trials = runs.size() * (runs.size() - kRunsForABaseline)};
  for (const auto& [name, measured] : measurements) {
    if (measured.status == RunStatus::skipped || !conditions.selects(name)) continue;
    if (measured.status != RunStatus::timed) {
      throw InputError{name, "it cannot be calibrated: " + measured.message};
    }
    if (measured.runs_us.size() != runs.size()) throw InputError{name, "it is missing from some of the runs"};

    const Limits limits = policy.limits(name, gpu);
    Noise noise{.name = name, .time_us = median(measured.runs_us), .gpu = gpu};
    noise.deviation = estimate(measured.runs_us).deviation / noise.time_us;
    noise.worst = std::ranges::max(measured.runs_us) / noise.time_us - 1;
    std::vector<double> detectable;
    for_each_trial(measured, [&](std::size_t trial, const Measured& baseline, const Measured& run) {
      const Design design{Design::Kind::files, std::max(conditions.suite_size, measurements.size())};
      const Threshold threshold =
          threshold_of_time(tolerance_us(noise.time_us, limits) / noise.time_us, limits);
      const TestResult result = test(difference_from(baseline, run, design), threshold, design);
      detectable.push_back(std::expm1(result.detectable));
      if (result.passes() || !limits.gate_time) return;
      ++noise.false_alarms;
      calibration.red_trials.insert(trial);
    });
    noise.detectable = median(detectable);

    // Four deviations, up to the next half percent. Where the floor already covers that, the tolerance can
    // stay.
    const double needed = std::ceil(200 * 4 * noise.deviation) / 200;
    noise.needs_wider_tolerance =
        limits.gate_time && needed * noise.time_us > tolerance_us(noise.time_us, limits) * (1 + 1e-9);
    noise.tolerance = noise.needs_wider_tolerance ? needed : limits.tolerance;
    calibration.benchmarks.push_back(noise);
  }
  return calibration;
}

}  // namespace kg::gate
