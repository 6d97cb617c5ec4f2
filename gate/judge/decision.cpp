#include "judge/decision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// The chance that noise alone passes the margin anywhere in the suite. Result files are judged once.
// Measuring can fail at a few looks, and the last look, which has the most to go on, gets most of the
// risk.
constexpr double kRiskOfFiles = 0.05;
constexpr double kRiskOfLastLook = 0.002;
constexpr double kRiskOfEarlyLook = 0.0001;
// The chance that a benchmark is cleared though it is slower by as much as the report says it would see.
constexpr double kRiskOfClearing = 0.025;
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

double critical_t(std::size_t degrees_of_freedom, double risk) {
  thread_local std::map<std::pair<std::size_t, double>, double> known;
  const auto [entry, is_new] = known.try_emplace({std::max<std::size_t>(degrees_of_freedom, 1), risk});
  if (is_new) entry->second = t_quantile(static_cast<double>(entry->first.first), risk);
  return entry->second;
}

double share_of(double risk, const Conditions& conditions) {
  return risk / static_cast<double>(std::max<std::size_t>(conditions.suite_size, 1));
}

bool is_last_look(std::size_t runs, const Budget& budget) {
  return budget.spent || runs >= budget.runs;
}

double risk_at(std::size_t runs, const Conditions& conditions) {
  if (conditions.budget.runs == 0) return share_of(kRiskOfFiles, conditions);
  return share_of(is_last_look(runs, conditions.budget) ? kRiskOfLastLook : kRiskOfEarlyLook, conditions);
}

// What the runs say, whichever kind of reference they met.
struct Evidence {
  double baseline_us;
  double new_us;
  double allowance_us;
  std::size_t runs;
  double error_us;  // of the change
  std::size_t degrees;
  double final_error_us;  // the same two, if the whole budget were spent
  std::size_t final_degrees;
  std::size_t outliers;
  double with_outliers_us;  // what `new_us` would be
};

Decision classify(const Evidence& evidence, const Slack& slack, const Limits& limits,
                  const Conditions& conditions) {
  const Budget& budget = conditions.budget;
  const double time = evidence.baseline_us;
  const double allowance = evidence.allowance_us;
  const auto percent = [&](double microseconds) { return format_percent(microseconds / time); };
  // The least and the most that the code can be to blame for.
  const double least = evidence.new_us / slack.slower - time;
  const double most = evidence.new_us * slack.faster - time;
  const double margin = critical_t(evidence.degrees, risk_at(evidence.runs, conditions)) * evidence.error_us;
  const double doubt = critical_t(evidence.degrees, kRiskOfClearing) * evidence.error_us;
  const double final_margin =
      budget.runs == 0 ? margin
                       : critical_t(evidence.final_degrees, share_of(kRiskOfLastLook, conditions)) *
                             evidence.final_error_us;
  const double sight = std::max(allowance, final_margin);
  const auto with_slack = [&](double change) { return (time + change) * slack.slower * slack.faster - time; };
  const double blind_spot = std::max(limits.must_see * time, 2 * allowance);

  Decision decision{.likely_slower = least - doubt > allowance,
                    .baseline_us = time,
                    .new_us = evidence.new_us,
                    .allowance_us = allowance,
                    .margin_us = margin,
                    .detectable_us = with_slack(std::max(allowance, margin))};
  const bool is_last = is_last_look(evidence.runs, budget);
  if (least > std::max(allowance, margin) && enough_to_fail(evidence.runs, budget)) {
    decision.status = Status::slower;
  } else if (most + doubt > blind_spot) {
    decision.open = !is_last;
    decision.blinded_by_the_card = least + doubt <= blind_spot;
    decision.note =
        fmt::format("a slowdown of {} could hide: {}", percent(most + doubt),
                    decision.blinded_by_the_card ? slack.cause : "the noise is ±" + percent(doubt));
  } else if (budget.runs == 0 && least > std::max(allowance, doubt)) {
    decision.note = fmt::format("beyond the tolerance, but noise of ±{} could explain it", percent(margin));
  } else {
    // Clear, if no slowdown is left that the rest of the budget could show. One process may be lucky, so it
    // clears only half of the allowance.
    const bool is_clear = least + doubt <= sight && (evidence.runs > 1 || least <= allowance / 2);
    const double faster_margin =
        critical_t(evidence.degrees, share_of(kRiskOfFiles, conditions)) * evidence.error_us;
    decision.status =
        -most > std::max(allowance, std::min(faster_margin, sight + doubt)) ? Status::faster : Status::ok;
    // Only more runs can tell a disturbed process from a slowdown that comes and goes.
    const bool rests_on_trimming =
        evidence.outliers > 0 && evidence.with_outliers_us - time > std::max(sight, evidence.new_us - time);
    decision.open = !is_last && (!is_clear || (rests_on_trimming && evidence.runs < kRunsToBeSure));
    if (is_clear) {
      decision.margin_us = doubt;
      decision.detectable_us = with_slack(sight);
    }
    if (least > allowance) {
      decision.note = fmt::format("beyond the tolerance, but within this runner's noise of ±{}",
                                  percent(is_clear ? std::min(margin, sight) : margin));
    } else if (evidence.new_us - time > allowance || most > allowance) {
      decision.note = slack.cause;
    } else if (rests_on_trimming) {
      decision.note =
          fmt::format("{} {} left out of {}; with all, the change is {}",
                      count_of(evidence.outliers, "far slower run"), evidence.outliers == 1 ? "was" : "were",
                      evidence.runs, format_change(evidence.with_outliers_us / time));
    }
  }
  return decision;
}

// Fewer than three processes say little about their spread, so the error inside a process stands in.
double deviation_us(const Estimate& runs, const Measured& measured) {
  return std::max(runs.deviation, runs.count < 3 ? measured.error_us : 0);
}

double share(std::size_t count) {
  return 1 / static_cast<double>(count);
}

}  // namespace

double allowance_us(double time_us, const Limits& limits) {
  return std::max(limits.tolerance * time_us, floor_us(time_us, limits, kDefaultFloorUs));
}

double paired_allowance_us(double time_us, const Limits& limits) {
  return std::max(limits.tolerance_in_pairs() * time_us, floor_us(time_us, limits, kPairedFloorUs));
}

bool has_drifted(double time_us, double best_us, const Limits& limits) {
  return limits.gate_time && time_us - best_us > std::max(limits.drift_limit * best_us,
                                                          floor_us(best_us, limits, kDefaultFloorUs));
}

double blur_us(const Measured& baseline) {
  constexpr double kStandardErrors = 6;  // the margin of a large suite, with as many new runs again
  const Estimate runs = estimate(baseline.runs_us);
  return kStandardErrors * deviation_us(runs, baseline) * std::sqrt(share(runs.count));
}

bool enough_to_fail(std::size_t runs, const Budget& budget) {
  return budget.spent || runs >= std::min(kRunsToBeSure, budget.runs);
}

Decision decide(const Measured& baseline, const Measured& now, const Limits& limits,
                const Conditions& conditions, const Slack& slack) {
  // With fewer, the quantile is so large that a baseline of one or two runs could fail nothing.
  constexpr std::size_t kFewestDegrees = 4;
  const Estimate old_runs = estimate(baseline.runs_us);
  const Estimate new_runs = estimate(now.runs_us);
  const double deviation = std::max(deviation_us(old_runs, baseline), deviation_us(new_runs, now));
  const auto error = [&](std::size_t count) {
    return deviation * std::sqrt(share(old_runs.count) + share(count));
  };
  const auto degrees = [&](std::size_t count) {
    return std::max(old_runs.count + count - 2, kFewestDegrees);
  };
  const std::size_t all = std::max(conditions.budget.runs, new_runs.count);
  return classify({old_runs.mean, new_runs.mean, allowance_us(old_runs.mean, limits), now.runs_us.size(),
                   error(new_runs.count), degrees(new_runs.count), error(all), degrees(all),
                   now.runs_us.size() - new_runs.count, mean(now.runs_us)},
                  slack, limits, conditions);
}

Decision decide_paired(const std::vector<double>& base_us, const std::vector<double>& changed_us,
                       const Limits& limits, const Conditions& conditions) {
  std::vector<double> changes;
  for (std::size_t i = 0; i < std::min(base_us.size(), changed_us.size()); ++i)
    changes.push_back(std::log(changed_us[i] / base_us[i]));
  const Estimate change = estimate(changes);
  const double time = median(base_us);
  // A slowdown is larger than its logarithm, so its error must be too, or noise would fail it too often.
  const double stretch = change.mean > 0 ? std::expm1(change.mean) / change.mean : 1;
  const auto error = [&](std::size_t count) {
    return time * stretch * change.deviation * std::sqrt(share(count));
  };
  const std::size_t all = std::max(conditions.budget.runs, change.count);
  return classify({time, time * std::exp(change.mean), paired_allowance_us(time, limits), changes.size(),
                   error(change.count), change.count - 1, error(all), all - 1, changes.size() - change.count,
                   time * std::exp(mean(changes))},
                  {}, limits, conditions);
}

double margin_of_mean(const std::vector<double>& values, const Conditions& conditions) {
  const Estimate found = estimate(values);
  const double risk = conditions.budget.runs == 0 ? kRiskOfFiles : risk_at(values.size(), conditions);
  return critical_t(std::max<std::size_t>(found.count - 1, 4), risk) * found.deviation *
         std::sqrt(share(found.count));
}

void fill_row(Row& row, const Decision& decision) {
  row.status = decision.status;
  row.effect = effect_of(decision.status);
  row.baseline_us = decision.baseline_us;
  row.new_us = decision.new_us;
  row.ratio = decision.new_us / decision.baseline_us;
  row.tolerance = decision.allowance_us / decision.baseline_us;
  row.margin = decision.margin_us / decision.baseline_us;
  row.detectable = decision.detectable_us / decision.baseline_us;
  row.add_note(decision.note);
  row.open = decision.open;
  row.likely_slower = decision.likely_slower;
  row.disturbed = decision.blinded_by_the_card;
}

void only_report(Row& row) {
  row.gated = row.open = row.disturbed = false;
  row.effect = Effect::pass;
  row.note.clear();
}

}  // namespace kg::gate
