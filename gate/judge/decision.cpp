#include "judge/decision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// The chance that noise alone passes the margin anywhere in the suite. The allowance must be passed as well.
constexpr double kSuiteRisk = 0.05;
constexpr double kDeviationsAllowed = 3;
// A baseline that spreads so far that this slowdown would pass judges nothing.
constexpr double kTooNoisy = 0.10;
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

// Fewer than three processes say little about their spread, so the error inside a process stands in.
double deviation_us(const Measured& measured) {
  return std::max(robust_deviation(measured.runs_us), measured.runs_us.size() < 3 ? measured.error_us : 0);
}

// The variance of a median over that of one value. Of one or two values, the median is the mean.
double variance_share(std::size_t count) {
  constexpr double kMedianOverMean = 1.5625;
  return (count < 3 ? 1 : kMedianOverMean) / static_cast<double>(count);
}

double critical_t(std::size_t degrees_of_freedom, std::size_t suite_size) {
  // With fewer, the quantile is so large that a baseline of one or two runs could fail nothing.
  constexpr std::size_t kFewestDegrees = 4;
  thread_local std::map<std::pair<std::size_t, std::size_t>, double> known;
  const std::pair key{std::max(degrees_of_freedom, kFewestDegrees), std::max<std::size_t>(suite_size, 1)};
  if (!known.contains(key)) {
    known[key] = t_quantile(static_cast<double>(key.first), kSuiteRisk / static_cast<double>(key.second));
  }
  return known.at(key);
}

// `new_error_us` is the standard error of the new time alone.
Decision classify(Decision decision, double new_error_us) {
  const double change = decision.new_us - decision.baseline_us;
  if (change > decision.detectable_us()) {
    decision.status = Status::slower;
  } else if (change > decision.allowance_us) {
    decision.doubt = fmt::format("beyond the tolerance, but noise of ±{} could explain it",
                                 format_percent(decision.margin_us / decision.baseline_us));
  } else if (change + 2 * new_error_us > 2 * decision.allowance_us) {
    decision.doubt = fmt::format("the new time is too uncertain to pass: ±{}",
                                 format_percent(2 * new_error_us / decision.baseline_us));
  } else {
    decision.status = -change > decision.detectable_us() ? Status::faster : Status::ok;
  }
  return decision;
}

double policy_allowance_us(double time_us, const Limits& limits, double default_floor_us) {
  return std::max(limits.tolerance * time_us, floor_us(time_us, limits, default_floor_us));
}

}  // namespace

double Decision::detectable_us() const {
  return std::max(allowance_us, margin_us);
}

double allowance_us(const Measured& baseline, const Limits& limits) {
  return std::max(policy_allowance_us(median(baseline.runs_us), limits, kDefaultFloorUs),
                  kDeviationsAllowed * deviation_us(baseline));
}

bool has_drifted(double time_us, double best_us, const Limits& limits) {
  return limits.gate_time && time_us - best_us > std::max(limits.drift_limit * best_us,
                                                          floor_us(best_us, limits, kDefaultFloorUs));
}

Decision decide(const Measured& baseline, const Measured& now, const Limits& limits, std::size_t suite_size) {
  const std::size_t old_runs = baseline.runs_us.size();
  const std::size_t new_runs = now.runs_us.size();
  const double deviation = std::max(deviation_us(baseline), robust_deviation(now.runs_us));
  const double new_error = deviation_us(now) * std::sqrt(variance_share(new_runs));
  const double margin = critical_t(old_runs + new_runs - 2, suite_size) * deviation *
                        std::sqrt(variance_share(old_runs) + variance_share(new_runs));
  Decision decision = classify({.baseline_us = median(baseline.runs_us),
                                .new_us = median(now.runs_us),
                                .allowance_us = allowance_us(baseline, limits),
                                .margin_us = std::max(margin, kDeviationsAllowed * new_error)},
                               new_error);

  const double most_noise = std::max(kTooNoisy * decision.baseline_us,
                                     policy_allowance_us(decision.baseline_us, limits, kDefaultFloorUs));
  if (decision.status == Status::ok && decision.allowance_us > most_noise) {
    decision.status = Status::undecided;
    decision.doubt = fmt::format(
        "the baseline's runs spread so far that {} slower would pass; record it on a quieter runner",
        format_percent(decision.allowance_us / decision.baseline_us));
  }
  return decision;
}

double margin_of_median(const std::vector<double>& values, std::size_t suite_size) {
  return critical_t(values.size() - 1, suite_size) * robust_deviation(values) *
         std::sqrt(variance_share(values.size()));
}

Decision decide_paired(const Measured& base, const Measured& changed, const Limits& limits,
                       std::size_t suite_size) {
  std::vector<double> ratios;
  for (std::size_t i = 0; i < std::min(base.runs_us.size(), changed.runs_us.size()); ++i) {
    ratios.push_back(changed.runs_us[i] / base.runs_us[i]);
  }
  const double time = median(base.runs_us);
  return classify({.baseline_us = time,
                   .new_us = time * median(ratios),
                   .allowance_us = policy_allowance_us(time, limits, kPairedFloorUs),
                   .margin_us = time * margin_of_median(ratios, suite_size)},
                  time * robust_deviation(ratios) * std::sqrt(variance_share(ratios.size())));
}

void fill_row(Row& row, const Decision& decision) {
  row.status = decision.status;
  row.effect = effect_of(decision.status);
  row.baseline_us = decision.baseline_us;
  row.new_us = decision.new_us;
  row.ratio = decision.new_us / decision.baseline_us;
  row.tolerance = decision.allowance_us / decision.baseline_us;
  row.margin = decision.margin_us / decision.baseline_us;
  row.detectable = decision.detectable_us() / decision.baseline_us;
  row.add_note(decision.doubt);
}

}  // namespace kg::gate
