#include "judge/ratios.hpp"

#include <algorithm>
#include <cmath>

#include "judge/times.hpp"

namespace kg::gate {
namespace {

// 0 if the run has none.
double speed(const Run& run, const std::string& name, const std::string& by) {
  const Measured* measured = run.timed(name);
  if (measured == nullptr) return 0;
  return by == "time" ? 1 / measured->runs_us.front() : measured->counter(by.c_str());
}

// The logarithm of how far a run's ratio falls short of the rule.
Reading shortfall_of(const RatioRule& rule) {
  return [&rule](const Run& run) {
    const double ratio = speed(run, rule.benchmark, rule.by) / speed(run, rule.against, rule.by);
    return std::isfinite(ratio) && ratio > 0 ? std::optional{std::log(rule.at_least / ratio)} : std::nullopt;
  };
}

void compare_with_the_other_build(Assessed<RuleRow>& row, const Assessment& assessment,
                                  const RatioRule& rule) {
  const Design& design = assessment.terms().design;
  const std::vector<double> losses = paired_differences(assessment.sample(), shortfall_of(rule));
  if (losses.empty()) return;
  const Difference others = difference_of(readings(assessment.sample().partners, shortfall_of(rule)), design);
  if (!is_surely_beyond(others, design)) return;
  const Limits limits = std::ranges::max(assessment.limits(rule.benchmark), assessment.limits(rule.against),
                                         {}, &Limits::tolerance_in_pairs);
  const Difference loss = difference_of(losses, design);
  const Threshold threshold = threshold_of_time(limits.tolerance_in_pairs(), limits);
  row.change_from_broken_base =
      without_benefit_of_noise(test(loss, threshold, design), loss.mean, threshold.tolerance);
  row.add(Why::other_builds_ratio, rule.at_least / std::exp(others.mean));
}

void assess_ratio(Assessed<RuleRow>& row, const Assessment& assessment, const RatioRule& rule,
                  const std::vector<double>& shortfalls) {
  const Design& design = assessment.terms().design;
  const Difference shortfall = difference_of(shortfalls, design);
  const TestResult result = test(shortfall, {.obvious = std::log1p(kObviousSlowdown)}, design);
  const double ratio = rule.at_least / std::exp(shortfall.mean);
  row.ratio = ratio;
  row.margin = ratio * std::expm1(result.half_width);
  row.status = row.binds ? status_of_limit(result) : RuleStatus::reported;
  if (!row.binds) return;
  row.need = result.need;
  if (row.status == RuleStatus::undecided)
    row.add(Why::ratio_undecided, rule.at_least / std::exp(result.high),
            rule.at_least / std::exp(result.low));
  if (row.status != RuleStatus::holds) compare_with_the_other_build(row, assessment, rule);
}

}  // namespace

std::vector<Assessed<RuleRow>> assess_rules(const Assessment& assessment) {
  const Measurements& measured = assessment.measured();
  const Conditions& conditions = assessment.terms().conditions;
  std::vector<Assessed<RuleRow>> rows;
  for (const RatioRule& rule : assessment.terms().policy.rules) {
    if (!measured.contains(rule.benchmark) && !measured.contains(rule.against)) continue;
    if (!conditions.selects(rule.benchmark) || !conditions.selects(rule.against)) continue;
    Assessed<RuleRow>& row = rows.emplace_back();
    row.name = rule.name;
    row.benchmark = rule.benchmark;
    row.against = rule.against;
    row.at_least = rule.at_least;
    row.place = rule.place;
    row.binds = rule.binds_on(conditions.gpu);

    const auto either_is = [&](RunStatus status) {
      const auto is_so = [&](const std::string& name) {
        return measured.contains(name) && measured.at(name).status == status;
      };
      return is_so(rule.benchmark) || is_so(rule.against);
    };
    if (const auto shortfalls = readings(assessment.sample().runs, shortfall_of(rule)); !shortfalls.empty()) {
      assess_ratio(row, assessment, rule, shortfalls);
    } else if (either_is(RunStatus::unmeasured)) {
      row.status = RuleStatus::undecided;
      row.add(Why::one_side_unmeasured);
    } else if (either_is(RunStatus::skipped)) {
      row.status = RuleStatus::skipped;
      row.add(Why::one_side_skipped);
    } else {
      row.status = RuleStatus::missing;
      row.add(Why::one_side_missing, rule.by, rule.benchmark, rule.against, rule.place);
    }
  }
  return rows;
}

bool is_surely_beyond(const Difference& excess, const Design& design) {
  return excess.mean > half_width(excess, design);
}

TestResult without_benefit_of_noise(TestResult result, double mean, double tolerance) {
  if (result.passes() && mean > tolerance) {
    result.kind = TestResult::Kind::inconclusive;
    result.need = std::max(result.need, Need::verdict);
  }
  return result;
}

RuleStatus status_of_limit(const TestResult& result) {
  if (result.kind == TestResult::Kind::worse) return RuleStatus::broken;
  return result.kind == TestResult::Kind::inconclusive ? RuleStatus::undecided : RuleStatus::holds;
}

}  // namespace kg::gate
