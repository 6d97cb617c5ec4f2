#include <fmt/format.h>
#include "explain/causes.hpp"
#include "judge/combine.hpp"
#include "judge/ratios.hpp"
#include "judge/reference.hpp"
#include "judge/tail.hpp"
#include "model/statistics.hpp"

namespace kg::gate {

PairedReference::PairedReference(const std::vector<Run>& runs)
    : runs_(runs), times_{.environment = common_environment(runs)} {
  for (auto& [name, measured] : combine(runs)) times_.benchmarks[name].measured = std::move(measured);
}

void PairedReference::judge_time(Row& row, const Entry& entry, const Measured& measured, const Limits& limits,
                                 const Environment& /*now*/, const Conditions& conditions) const {
  // Both builds met the same card in random order, so a difference in clocks is the code's own doing.
  fill_row(row, decide_paired(entry.measured.runs_us, measured.runs_us, limits, conditions));
  judge_tail(row, entry.measured, measured, conditions);
  if (!limits.gate_pairs) {
    only_report(row);
    return;
  }
  explain(row, entry.measured, measured);
  if (row.status != Status::slower) return;
  const std::string brakes = new_brakes(entry.measured, measured);
  blame_runner(row, brakes.empty() ? conditions.disturbance : brakes);
}

void PairedReference::excuse(RuleRow& row, const RatioRule& rule, const std::vector<Run>& runs,
                             const Limits& limits, const Conditions& conditions) const {
  const std::vector<double> before = ratios_in(runs_, rule);
  const std::vector<double> after = ratios_in(runs, rule);
  if (before.size() != after.size() || estimate(before).mean >= rule.at_least) return;
  // A ratio that falls is like a time that grows, so the sides change places.
  Limits without_floor = limits;
  without_floor.floor_us = 0;
  const Decision decision = decide_paired(after, before, without_floor, conditions);
  if (decision.status == Status::slower) return;
  row.open = decision.open;
  row.effect = effect_of(decision.status);
  if (row.ratio.value_or(0) + row.margin < rule.at_least) {
    row.status = RuleStatus::broken;
    row.note.clear();
  }
  row.add_note(fmt::format("the base build's ratio on this card is {:.3f}", estimate(before).mean));
}

void PairedReference::excuse(BudgetRow& row, const Entry& entry, const Environment& /*now*/) const {
  if (row.status == RuleStatus::missing) {
    const bool is_new = entry.measured.why_untraced.empty() && entry.measured.status == RunStatus::timed;
    row.add_note(is_new ? "the base does not report it"
                        : "in the base, " + entry.measured.why_untraced + entry.measured.message);
    if (!is_new) return;
    row.status = RuleStatus::reported;
    row.effect = Effect::pass;
  } else if (!row.is_relative && row.value && row.reference &&
             (row.lower_is_better ? row.reference >= row.value : row.reference <= row.value)) {
    row.effect = Effect::pass;
    row.open = false;
    row.excused_by_base = true;
    row.add_note("the base is as far beyond it");
  }
}

std::string PairedReference::absence(const Entry& /*entry*/) const {
  return "only the base build has it";
}

void PairedReference::advise(Verdict& verdict, const Conditions& /*conditions*/) const {
  if (verdict.has(Status::slower, Effect::fail))
    verdict.add_step(Effect::fail, "Fix the slowdown, or add a waiver to the policy");
  if (verdict.has(Status::missing, Effect::fail) || verdict.has(Status::skipped, Effect::fail)) {
    verdict.add_step(Effect::fail, "Restore the benchmark, or leave it out with --filter.");
  }
  for (Row& row : verdict.benchmarks) {
    const auto entry = times_.benchmarks.find(row.name);
    if (row.status != Status::added || entry == times_.benchmarks.end() ||
        entry->second.measured.status <= RunStatus::skipped)
      continue;
    row.status = Status::undecided;
    row.effect = Effect::undecided;
    row.base_failed = true;
    row.add_note("the base gave no time, but an error: " + shortened(entry->second.measured.message, 200));
    verdict.add_step(Effect::undecided, "Compare with a base that works.");
  }
}

}  // namespace kg::gate
