#include "stats/sequential.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/statistics.hpp"

namespace kg::gate {
namespace {

// Student's t for a difference of `runs` runs. Quantiles are slow, and few different ones are asked for.
double critical_t(const Difference& difference, std::size_t runs, double risk) {
  thread_local std::map<std::pair<std::size_t, double>, double> known;
  const std::size_t degrees = std::max<std::size_t>(runs - 1 + difference.more_degrees_of_freedom, 1);
  const auto [entry, is_new] = known.try_emplace({degrees, risk});
  if (is_new) entry->second = t_quantile(static_cast<double>(degrees), risk);
  return entry->second;
}

double standard_error(const Difference& difference, std::size_t runs) {
  const auto inverse = [](std::size_t count) { return count == 0 ? 0 : 1 / static_cast<double>(count); };
  return difference.deviation * std::sqrt(inverse(runs) + inverse(difference.reference_runs));
}

std::size_t kept_runs(const Difference& difference) {
  return difference.runs - difference.outliers;
}

// How many looks come after at least `runs` runs. The time limit can bring one more.
double looks_from(std::size_t runs) {
  return static_cast<double>(kLooks.end() - std::ranges::lower_bound(kLooks, runs) + 1);
}

// The difference that noise alone hardly ever reaches with that many runs, anywhere in the suite.
double critical_difference(const Difference& difference, std::size_t runs, const Design& design) {
  const double risk = design.kind == Design::Kind::files ? kFalseAlarmRiskOfFiles
                                                         : kFalseAlarmRisk / looks_from(kRunsToConfirm);
  const double share = risk / static_cast<double>(std::max<std::size_t>(design.comparisons, 1));
  return critical_t(difference, runs, share) * standard_error(difference, runs);
}

// The difference that would fail nine times in ten, if measuring could go on to `runs` runs.
double detectable(const Difference& difference, const Threshold& threshold, std::size_t runs,
                  const Design& design) {
  return std::max(threshold.tolerance, critical_difference(difference, runs, design)) +
         critical_t(difference, runs, kMissRisk / 2) * standard_error(difference, runs);
}

// The deviation is itself an estimate, and the runs that stop early are those that make it look small.
Difference with_cautious_deviation(Difference difference) {
  const auto degrees = static_cast<double>(kept_runs(difference) - 1 + difference.more_degrees_of_freedom);
  difference.deviation *= 1 + 2 / std::max(degrees, 1.0);
  return difference;
}

}  // namespace

std::size_t next_look(std::size_t runs) {
  return runs < kLooks.back() ? *std::ranges::upper_bound(kLooks, runs) : runs;
}

Difference difference_of(const std::vector<double>& excesses, const Design& design) {
  const bool drops_outliers =
      design.kind != Design::Kind::sequential || excesses.size() >= kRunsToDropOutliers;
  const Estimate found = drops_outliers ? estimate(excesses) : estimate_from_all(excesses);
  return {found.mean, found.deviation, excesses.size(), excesses.size() - found.count};
}

Difference difference_of_all(const std::vector<double>& excesses) {
  const Estimate found = estimate_from_all(excesses);
  return {found.mean, found.deviation, found.count};
}

double half_width(const Difference& difference, const Design& design) {
  const double looks = design.kind == Design::Kind::sequential ? looks_from(0) : 1;
  const std::size_t runs = kept_runs(difference);
  return critical_t(difference, runs, kMissRisk / 2 / looks) * standard_error(difference, runs);
}

TestResult test(const Difference& difference, const Threshold& threshold, const Design& design) {
  using Kind = TestResult::Kind;
  const bool is_sequential = design.kind == Design::Kind::sequential;
  const std::size_t runs = difference.runs;
  const std::size_t kept = kept_runs(difference);
  const double tolerance = threshold.tolerance;
  const double half = half_width(difference, design);
  const double critical = std::max(tolerance, critical_difference(difference, kept, design));
  // The least and the most of the mean that the code can be to blame for.
  const double least = difference.mean - threshold.bias_up;
  const double most = difference.mean + threshold.bias_down;

  const std::size_t planned = is_sequential ? std::max({kept, kRunsToConfirm, design.affordable_runs}) : kept;
  TestResult result{
      .half_width = half,
      .low = least - half,
      .high = most + half,
      .detectable = detectable(with_cautious_deviation(difference), threshold, planned, design) +
                    threshold.bias_up + threshold.bias_down};
  const auto conclude = [&](Kind kind, Need need) {
    result.kind = kind;
    if (is_sequential && runs < kLooks.back()) result.need = runs < kLooks.front() ? Need::minimum : need;
    return result;
  };

  if (is_sequential && runs < kRunsToConfirm && least > tolerance) {
    const double at_least = least - half_width(difference, {Design::Kind::fixed});
    const bool is_obvious = runs > kLooks.front() && result.low > tolerance && at_least > threshold.obvious;
    return is_obvious ? conclude(Kind::worse, Need::none) : conclude(Kind::inconclusive, Need::minimum);
  }
  if (least > critical) return conclude(Kind::worse, Need::none);

  // Files cannot be added to, so there it is enough that the slowdown is probably real.
  const double probable = design.kind == Design::Kind::files && least > tolerance ? 0 : tolerance;
  if (result.low > probable) return conclude(Kind::inconclusive, Need::verdict);
  // No number of runs takes a bias away.
  const bool is_precise = least + half <= detectable(difference, threshold, kLooks.back(), design);
  if (result.high > threshold.must_see) {
    const bool is_the_bias = is_precise && least + half <= threshold.must_see;
    return conclude(Kind::inconclusive, is_the_bias ? Need::none : Need::verdict);
  }
  const bool is_better = result.high < -tolerance || -most > critical;
  return conclude(is_better ? Kind::better : Kind::within, is_precise ? Need::none : Need::precision);
}

}  // namespace kg::gate
