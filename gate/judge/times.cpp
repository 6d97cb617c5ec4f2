#include "judge/times.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "judge/tolerances.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"

namespace kg::gate {
namespace {

using Kind = TestResult::Kind;

std::vector<double> logarithms(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  return values;
}

// A time follows a clock at most in proportion, and perhaps not at all.
void add_clock_bias(Threshold& threshold, Reasons& causes, const Measured& before, const Measured& now) {
  for (const auto& [counter, why] : {std::pair{"sm_clock_mhz", Why::other_sm_clock},
                                     std::pair{"memory_clock_mhz", Why::other_memory_clock}}) {
    const double old_clock = before.counter(counter);
    const double new_clock = now.counter(counter);
    if (old_clock <= 0 || new_clock <= 0 || new_clock == old_clock) continue;
    threshold.bias_up = std::max(threshold.bias_up, std::log(old_clock / new_clock));
    threshold.bias_down = std::max(threshold.bias_down, std::log(new_clock / old_clock));
    causes.emplace_back(why, new_clock, old_clock);
  }
}

// A card that has been added to the baseline is held to its own time. Any other may lie anywhere among those.
void add_card_bias(Threshold& threshold, Reasons& causes, const Entry& entry, const std::string& card) {
  if (entry.cards.empty()) return;
  const auto [fastest, slowest] = std::ranges::minmax(entry.cards | std::views::values);
  const bool is_known = entry.cards.contains(card);
  threshold.bias_up += std::log(is_known ? entry.cards.at(card) : slowest);
  threshold.bias_down -= std::log(is_known ? entry.cards.at(card) : fastest);
  causes.push_back(is_known ? Reason{Why::cards_own_time, Factor{entry.cards.at(card)}}
                            : Reason{Why::cards_differ, Percent{slowest / fastest - 1}});
}

Status status_of(Kind kind) {
  constexpr std::array kStatuses{Status::slower, Status::undecided, Status::ok, Status::faster};
  return kStatuses.at(static_cast<std::size_t>(kind));
}

// What a reader would wonder about in a row that is not slower. `bias` names the causes of the bias.
void add_remarks(Row& row, const Difference& difference, const Threshold& threshold, const TestResult& result,
                 const Reasons& bias) {
  const double least = difference.mean - threshold.bias_up;
  const Percent noise{std::expm1(result.half_width)};
  if (result.kind == Kind::inconclusive && result.high > threshold.must_see) {
    row.disturbed = least + result.half_width <= threshold.must_see;
    row.add(Why::slowdown_could_hide, Percent{std::expm1(result.high)},
            row.disturbed ? bias : Reasons{{Why::noise_is, noise}});
  } else if (least > threshold.tolerance) {
    row.add(result.kind == Kind::inconclusive ? Why::probably_slower : Why::beyond_tolerance_within_noise);
  } else if (std::max(difference.mean, difference.mean + threshold.bias_down) > threshold.tolerance) {
    row.reasons.insert(row.reasons.end(), bias.begin(), bias.end());
  }
}

// The median hides a call that is slow one time in ten. The mean over the median shows it.
void assess_tail(Assessed<Row>& row, const Assessment& assessment, const Measured& before,
                 const Limits& limits) {
  const Reading tail = [&](const Run& run) {
    const Measured* measured = run.timed(row.name);
    const double value = measured == nullptr ? 0 : measured->counter(kTailCounter);
    return value > 0 ? std::optional{std::log(value)} : std::nullopt;
  };
  const Sample& sample = assessment.sample();
  const std::vector<double> values =
      assessment.is_paired() ? paired_differences(sample, tail) : readings(sample.runs, tail);
  const double usual = before.counter(kTailCounter);
  if (values.empty() || usual <= 0) return;
  const Design& design = assessment.terms().design;
  Difference growth = difference_of(values, design);
  if (!assessment.is_paired()) {
    growth.mean -= std::log(usual);
    growth.reference_runs = before.runs_us.size();
  }
  // A faster median leaves room for a heavier tail.
  const double tolerance =
      (1 + std::max(kTailTolerance, row.tolerance)) / std::min(row.ratio.value_or(1), 1.0) - 1;
  const TestResult result = test(growth, threshold_of_time(tolerance, limits), design);
  if (row.status != Status::slower) row.need = std::max(row.need, result.need);
  if (growth.mean <= std::log1p(kTailTolerance)) return;
  row.add(Why::heavier_tail, usual * std::exp(growth.mean), usual,
          Factor{row.ratio.value_or(1) * std::exp(growth.mean)});
  if (growth.mean <= std::log1p(tolerance) || result.passes()) return;
  // One stalled process must not fail a few result files.
  constexpr std::size_t kFewestFiles = 3;
  row.status =
      std::min(row.status, values.size() < kFewestFiles ? Status::undecided : status_of(result.kind));
  if (row.status == Status::slower) row.need = Need::none;
}

// A change that may lie in how the time was taken, which the baseline does not record.
void note_unrecorded_timing(Row& row, const Identity& before, const Identity& now, const Limits& limits) {
  const bool is_faster = row.status == Status::faster;
  if (is_faster && before.mode.empty() && now.mode == kHostTime && row.ratio < 0.5)
    row.add(Why::unrecorded_mode);
  if (is_faster && before.timer.empty() && !now.timer.empty() && now.timer != kDefaultTimer)
    row.add(Why::unrecorded_timer, now.timer);
  if (before.divided_by_threads || !now.divided_by_threads || row.status == Status::ok) return;
  const double factor = *now.divided_by_threads ? 1 / now.threads : now.threads;
  if (std::abs(row.ratio.value_or(1) / factor - 1) <= limits.must_see)
    row.add(Why::unrecorded_thread_division);
}

void add_accepted_times(Row& row, const Baseline& baseline, const Entry& entry, const Limits& limits) {
  for (const Acceptance& acceptance : baseline.history) {
    if (const auto time = acceptance.times_us.find(row.name); time != acceptance.times_us.end())
      row.history.push_back({acceptance.date, acceptance.driver, acceptance.reason, time->second});
  }
  const double accepted = median(entry.measured.runs_us);
  row.drift = accepted / entry.best_us - 1;
  // Code that has won the time back is not at fault for the file.
  if (has_drifted(std::min(accepted, row.new_us.value_or(accepted)), entry.best_us, limits)) {
    row.status = Status::slower;
    row.add(Why::drifted, Percent{row.drift}, Duration{entry.best_us});
  } else if (limits.gate_time && row.drift > row.tolerance) {
    row.add(Why::above_its_best, Percent{row.drift});
  }
}

}  // namespace

Difference difference_from(const Measured& baseline, const Measured& now, const Design& design) {
  const Estimate before = estimate(logarithms(baseline.runs_us));
  Difference difference = difference_of(logarithms(now.runs_us), design);
  // Fewer than three processes say little about their spread, so the error inside a process stands in.
  const auto inner_error = [](const Measured& side) {
    return side.runs_us.size() < 3 ? side.error_us / side.runs_us.front() : 0;
  };
  difference.mean -= before.mean;
  difference.deviation =
      std::max({difference.deviation, before.deviation, inner_error(baseline), inner_error(now)});
  difference.reference_runs = before.count;
  // With fewer, the quantile is so large that a baseline of one or two runs could fail nothing.
  difference.more_degrees_of_freedom = std::max(before.count, kRunsForABaseline) - 1;
  return difference;
}

Threshold threshold_of_time(double tolerance, const Limits& limits) {
  return {.tolerance = std::log1p(tolerance),
          .must_see = std::log1p(std::max(limits.must_see, 2 * tolerance)),
          .obvious = std::log1p(std::max(kObviousSlowdown, 2 * tolerance))};
}

void assess_time(Assessed<Row>& row, const Assessment& assessment, const Entry& entry, const Measured& now) {
  const Limits limits = assessment.limits(row.name);
  const Design& design = assessment.terms().design;
  const Entry before = in_terms_of(entry, now.identity);
  if (before.measured.identity != entry.measured.identity) row.add(Why::time_converted);

  Difference difference;
  double reference_us = 0;
  std::vector<double> changes;
  if (assessment.is_paired()) {
    changes = paired_differences(assessment.sample(), log_time_of(row.name));
    if (changes.empty()) {
      row.status = Status::undecided;
      row.add(Why::never_paired);
      return;
    }
    reference_us = median(before.measured.runs_us);
    const double conversion = std::log(reference_us / median(entry.measured.runs_us));
    for (double& change : changes) change -= conversion;
    difference = difference_of(changes, design);
    row.tolerance = paired_tolerance_us(reference_us, limits) / reference_us;
  } else {
    difference = difference_from(before.measured, now, design);
    reference_us = std::exp(estimate(logarithms(before.measured.runs_us)).mean);
    for (const double time : now.runs_us) changes.push_back(std::log(time / reference_us));
    row.tolerance = tolerance_us(reference_us, limits) / reference_us;
  }
  Threshold threshold = threshold_of_time(row.tolerance, limits);
  // By day a time that depends on the host passes unpaired unless it may have doubled. So its pairs need only
  // rule that out, as long as both sides scatter alike. They still fail whatever they find beyond the
  // tolerance.
  if (assessment.terms().reference == Reference::baselines_commit && !limits.gate_time &&
      !assessment.terms().conditions.is_nightly &&
      !has_a_far_slower_process(before.measured.runs_us, now.runs_us))
    threshold.must_see = std::max(threshold.must_see, std::numbers::ln2);
  Reasons bias;
  // In pairs both builds met the same card, so a difference in clocks is the code's own doing.
  if (!assessment.is_paired()) {
    add_clock_bias(threshold, bias, before.measured, now);
    add_card_bias(threshold, bias, before, value_of(assessment.environment(), "gpu_uuid"));
  }
  const TestResult result = test(difference, threshold, design);

  row.status = status_of(result.kind);
  row.need = result.need;
  row.baseline_us = reference_us;
  row.baseline_runs_us = before.measured.runs_us;
  row.ratio = std::exp(difference.mean);
  row.new_us = reference_us * *row.ratio;
  // The bias may only widen it, or it would not hold the change that it stands beside.
  row.low = std::exp(std::min(result.low, difference.mean - result.half_width));
  row.high = std::exp(std::max(result.high, difference.mean + result.half_width));
  row.margin = std::expm1(result.half_width);
  row.detectable = std::expm1(result.detectable);
  if (row.status != Status::slower) {
    add_remarks(row, difference, threshold, result, bias);
    if (difference.outliers != 0 && mean(changes) > std::max(threshold.tolerance, difference.mean)) {
      row.add(Why::outliers_left_out, difference.outliers, difference.runs, Factor{std::exp(mean(changes))});
      row.high = std::max(row.high, std::exp(mean(changes)));
    }
  }
  assess_tail(row, assessment, before.measured, limits);
  note_unjudged_tail(row, before.measured, now);
  if (assessment.is_paired()) return;
  note_unrecorded_timing(row, before.measured.identity, now.identity, limits);
  add_accepted_times(row, *assessment.reference(), before, limits);
}

void note_unjudged_tail(Row& row, const Measured& before, const Measured& now) {
  const double tail = now.counter(kTailCounter);
  if (before.counter(kTailCounter) <= 0 && tail > 1 + 2 * kTailTolerance) row.add(Why::unjudged_tail, tail);
}

}  // namespace kg::gate
