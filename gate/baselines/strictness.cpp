#include "baselines/strictness.hpp"

#include <algorithm>
#include <cmath>

#include "judge/tolerances.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"
#include "stats/sequential.hpp"

namespace kg::gate {

double uncertainty_us(const Measured& baseline) {
  // The critical difference of a large suite, with as many new runs again.
  constexpr double kStandardErrors = 6;
  const Estimate runs = estimate(baseline.runs_us);
  // Fewer than three processes say little about their spread, so the error inside a process stands in.
  const double deviation = std::max(runs.deviation, runs.count < 3 ? baseline.error_us : 0);
  return kStandardErrors * deviation / std::sqrt(static_cast<double>(runs.count));
}

bool is_precise(const Measured& measured, const Limits& limits) {
  return measured.status != RunStatus::timed || !limits.gate_time ||
         uncertainty_us(measured) <= tolerance_us(median(measured.runs_us), limits);
}

bool has_enough_runs(const Measured& measured, const Limits& limits) {
  const std::vector<double>& runs = measured.runs_us;
  if (!is_precise(measured, limits)) return false;
  return measured.status != RunStatus::timed || !limits.gate_time || runs.size() >= kRunsToDropOutliers ||
         std::ranges::max(runs) - median(runs) <= 2 * tolerance_us(median(runs), limits);
}

double slowest_passing_us(const Entry& entry, const Limits& limits) {
  const double time = estimate(entry.measured.runs_us).mean;
  double slowest_card = 1;
  for (const auto& [card, ratio] : entry.cards) slowest_card = std::max(slowest_card, ratio);
  return slowest_card * (time + std::max(tolerance_us(time, limits), uncertainty_us(entry.measured)));
}

Reasons loosening(const Entry& recorded, const Entry* after, const Limits& limits) {
  if (recorded.measured.status != RunStatus::timed) return {};
  if (after == nullptr || after->measured.status != RunStatus::timed) return {Why::baseline_removed};
  const Measured& now = after->measured;
  const Identity& was = recorded.measured.identity;
  if ((!was.mode.empty() && was.mode != now.identity.mode) ||
      (!was.timer.empty() && was.timer != now.identity.timer))
    return {{Why::recorded_timing_changed, describe_timing(now.identity), describe_timing(was)}};
  if (!limits.gate_time) return {};
  const Entry before = in_terms_of(recorded, now.identity);
  const auto is_raised = [&](const char* clock) {
    return before.measured.counter(clock) > 0 && now.counter(clock) > before.measured.counter(clock);
  };
  if (before.measured.runs_us == now.runs_us && (is_raised("sm_clock_mhz") || is_raised("memory_clock_mhz")))
    return {Why::recorded_clocks_raised};
  if (const double growth = slowest_passing_us(*after, limits) / slowest_passing_us(before, limits);
      growth > 1) {
    return {{Why::baseline_passes_more, Duration{median(before.measured.runs_us)},
             Duration{median(now.runs_us)}, Percent{growth - 1}}};
  }
  if (tail_has_grown(before.measured, now))
    return {{Why::recorded_tail_grew, before.measured.counter(kTailCounter), now.counter(kTailCounter)}};
  if (after->best_us > before.best_us)
    return {{Why::best_time_reset, Duration{before.best_us}, Duration{after->best_us}}};
  return {};
}

}  // namespace kg::gate
