#include "judge/excuses.hpp"

#include <algorithm>

#include "judge/renames.hpp"
#include "judge/tolerances.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"
#include "model/units.hpp"

namespace kg::gate {

bool is_waived(const std::string& name, const Terms& terms) {
  const Waiver* waiver = terms.policy.waiver(name, terms.conditions.gpu);
  return waiver != nullptr && waiver->expires >= terms.conditions.today;
}

bool may_be_inherited(const RuleRow& row, const Evidence& evidence, const Assessment& assessment) {
  if (!evidence.edits || assessment.terms().reference != Reference::base) return true;
  return std::ranges::any_of(evidence.edits->before.policy.rules, [&](const RatioRule& rule) {
    return rule.name == row.name && rule.benchmark == row.benchmark && rule.against == row.against &&
           rule.at_least == row.at_least && rule.binds_on(assessment.terms().conditions.gpu);
  });
}

bool may_be_inherited(const BudgetRow& row, const Evidence& evidence, const Assessment& assessment) {
  if (!evidence.edits || assessment.terms().reference != Reference::base) return true;
  const Limits before =
      evidence.edits->before.policy.limits(row.benchmark, assessment.terms().conditions.gpu);
  return std::ranges::any_of(before.budgets, [&](const CounterBudget& budget) {
    return budget.counter == row.counter && budget.lower_is_better == row.lower_is_better &&
           budget.limit == row.bound;
  });
}

std::string added_policy_reason(const Policy& before, const Policy& after, const std::string& name,
                                const std::string& gpu) {
  for (const GivenReason& reason : after.reasons) {
    if (reason.scope.covers(name, gpu) &&
        std::ranges::count(before.reasons, reason.text, &GivenReason::text) == 0)
      return reason.text;
  }
  return "";
}

AcceptedChanges::AcceptedChanges(const Edits& edits, const std::string& program, std::string gpu)
    : before_(under_names_of(edits.before, edits.after)), policy_(edits.after.policy), gpu_(std::move(gpu)) {
  const std::vector<Acceptance> none;
  for (const auto& [path, baseline] : edits.after.baselines) {
    if (program_of(path) != program) continue;
    const Baseline* old = before_.baselines.contains(path) ? &before_.baselines.at(path) : nullptr;
    files_.push_back(
        {gpu_of(path), old, &baseline, {old == nullptr ? none : old->history, baseline.history}});
  }
}

// A reason accepts the slowdown that was recorded with it, give or take what two cards or hosts differ by.
bool AcceptedChanges::records_as_much(const Row& row, const File& file, double accepted_us) const {
  if (file.old == nullptr || !file.old->benchmarks.contains(row.name)) return true;
  Entry old = file.old->benchmarks.at(row.name);
  if (old.measured.runs_us.empty()) return true;
  bool accepts_the_tail = false;
  if (const auto now = file.now->benchmarks.find(row.name); now != file.now->benchmarks.end()) {
    accepts_the_tail = row.has(Why::heavier_tail) && tail_has_grown(old.measured, now->second.measured);
    old = in_terms_of(std::move(old), now->second.measured.identity);
  }
  const double recorded = accepted_us / round_for_storage(median(old.measured.runs_us));
  const Limits limits = policy_.limits(row.name, file.gpu);
  return (recorded > 1 || accepts_the_tail) &&
         row.ratio <= recorded * (1 + (limits.gate_time ? 2 * limits.tolerance : limits.must_see));
}

std::string AcceptedChanges::reason_for(const Row& row) const {
  const bool is_slower = row.status == Status::slower;
  // A card that has no baseline goes by what the others' say.
  const bool has_its_own = std::ranges::count(files_, gpu_, &File::gpu) != 0;
  for (const File& file : files_) {
    if (has_its_own && file.gpu != gpu_) continue;
    const auto is_enough = [&](double accepted_us) { return records_as_much(row, file, accepted_us); };
    std::string reason =
        is_slower ? file.reasons.for_time(row.name, is_enough) : file.reasons.for_time_or_removal(row.name);
    if (!reason.empty()) return reason;
  }
  return is_slower ? "" : added_policy_reason(before_.policy, policy_, row.name, gpu_);
}

std::string AcceptedChanges::reason_for(const BudgetRow& row) const {
  for (const File& file : files_) {
    if (file.old == nullptr) continue;
    if (std::string reason = file.reasons.for_worse_counts(row.benchmark); !reason.empty()) return reason;
  }
  const std::string reason = added_policy_reason(before_.policy, policy_, row.name, gpu_);
  return reason.empty() ? added_policy_reason(before_.policy, policy_, row.benchmark, gpu_) : reason;
}

}  // namespace kg::gate
