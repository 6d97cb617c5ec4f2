#include "judge/ratios.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/decision.hpp"
#include "model/statistics.hpp"

namespace kg::gate {
namespace {

// 0 if the run has none.
double speed(const Run& run, const std::string& name, const std::string& by) {
  const Measured* measured = run.timed(name);
  if (measured == nullptr) return 0;
  if (by == "time") return 1 / measured->runs_us.front();
  return measured->counter(by.c_str());
}

void set_status(RuleRow& row, RuleStatus status, Effect effect, const std::string& note = "") {
  row.status = status;
  row.effect = effect;
  row.add_note(note);
}

void judge_ratio(RuleRow& row, const std::vector<double>& ratios, bool binds, double must_see,
                 const Conditions& conditions) {
  const Budget& budget = conditions.budget;
  const double ratio = estimate(ratios).mean;
  row.ratio = ratio;
  row.margin = margin_of_mean(ratios, conditions);
  if (!binds) {
    set_status(row, RuleStatus::reported, Effect::pass);
  } else if (ratio >= row.at_least) {
    set_status(row, RuleStatus::holds, Effect::pass);
  } else if (ratio + row.margin >= row.at_least || !enough_to_fail(ratios.size(), budget)) {
    row.open = !budget.spent && ratios.size() < budget.runs;
    // Once the budget is spent, noise costs sight and not the verdict, as it does for a time.
    const bool passes = budget.runs != 0 && !row.open && ratio * (1 + must_see) >= row.at_least;
    set_status(row, RuleStatus::undecided, passes ? Effect::pass : Effect::undecided,
               fmt::format("noise of ±{:.3f} could explain it", row.margin));
  } else if (!conditions.disturbance.empty()) {
    set_status(row, RuleStatus::undecided, Effect::undecided, "too low, but " + conditions.disturbance);
  } else {
    set_status(row, RuleStatus::broken, Effect::fail);
  }
}

}  // namespace

std::vector<double> ratios_in(const std::vector<Run>& runs, const RatioRule& rule) {
  std::vector<double> ratios;
  for (const Run& run : runs) {
    const double ratio = speed(run, rule.benchmark, rule.by) / speed(run, rule.against, rule.by);
    if (std::isfinite(ratio) && ratio > 0) ratios.push_back(ratio);
  }
  return ratios;
}

std::vector<RuleRow> judge_rules(const std::vector<Run>& runs, const Measurements& combined,
                                 const Policy& policy, const Conditions& conditions) {
  std::vector<RuleRow> rows;
  for (const RatioRule& rule : policy.rules) {
    if (!combined.contains(rule.benchmark) && !combined.contains(rule.against)) continue;
    if (!conditions.selects(rule.benchmark) || !conditions.selects(rule.against)) continue;
    RuleRow& row = rows.emplace_back(Item{.name = rule.name});
    row.benchmark = rule.benchmark;
    row.against = rule.against;
    row.at_least = rule.at_least;
    row.place = rule.place;

    const std::vector<double> ratios = ratios_in(runs, rule);
    const auto either_is = [&](RunStatus status) {
      const auto ends_so = [&](const std::string& name) {
        return combined.contains(name) && combined.at(name).status == status;
      };
      return ends_so(rule.benchmark) || ends_so(rule.against);
    };
    const bool binds = rule.binds_on(conditions.gpu);
    if (!ratios.empty()) {
      judge_ratio(row, ratios, binds, policy.limits(rule.benchmark, conditions.gpu).must_see, conditions);
    } else if (either_is(RunStatus::unmeasured)) {
      set_status(row, RuleStatus::undecided, binds ? Effect::undecided : Effect::pass,
                 "one side could not be measured");
    } else if (either_is(RunStatus::skipped)) {
      set_status(row, RuleStatus::skipped, Effect::pass, "one side was skipped");
    } else {
      set_status(row, RuleStatus::missing, binds ? Effect::fail : Effect::pass,
                 fmt::format("one program must give the {} of both {} and {} ({})", rule.by, rule.benchmark,
                             rule.against, rule.place));
    }
  }
  return rows;
}

double proposed_threshold(double ratio, double margin) {
  // Cards of one model differ by more than one card's processes do.
  constexpr double kBetweenCards = 0.02;
  return std::floor(100 * (ratio - std::max(2 * margin, kBetweenCards * ratio))) / 100;
}

}  // namespace kg::gate
