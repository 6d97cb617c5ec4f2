#include "baselines/add_card.hpp"

#include <fmt/format.h>

#include <cmath>
#include "baselines/record.hpp"
#include "explain/explain.hpp"
#include "judge/combine.hpp"
#include "judge/findings.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// Why these runs cannot stand for another card, or "".
std::string obstacle(const std::optional<Baseline>& old, const Environment& now) {
  if (!old) return "there is no baseline for this hardware yet";
  if (!old->environment.contains("gpu_uuid") ||
      value_of(old->environment, "gpu_uuid") == value_of(now, "gpu_uuid")) {
    return "the baseline was recorded on this card, or does not say on which";
  }
  const std::vector<std::string> changes = software_differences(old->environment, now);
  return changes.empty() ? "" : "more than the card differs: " + join(changes);
}

}  // namespace

UpdatePlan plan_added_card(const std::optional<Baseline>& old, const std::vector<Run>& runs,
                           const Policy& policy, const Conditions& conditions, const std::string& reason) {
  const Environment now = common_environment(runs);
  if (const std::string why = obstacle(old, now); !old || !why.empty()) {
    throw Stop{Effect::undecided, fmt::format("This card cannot be added: {}.", why),
               "Nothing was written. Update without --add-card."};
  }
  const Evidence evidence{.baseline = old, .alone = {runs}};
  const Assessment stored{evidence.alone, old, {policy, conditions, {Design::Kind::fixed}}};
  UpdatePlan plan{.baseline = *old};
  add_setup(plan.verdict, stored);

  const std::string card = value_of(now, "gpu_uuid");
  const std::string commit = value_of(now, "commit");
  const bool same_commit =
      commit == value_of(old->environment, "commit") && commit != "unknown" && !commit.ends_with("-dirty");
  Acceptance acceptance =
      make_acceptance(now, conditions.today, reason.empty() ? "takes in the card " + card : reason);
  const auto add = [&](Row& row) {
    const Limits limits = stored.limits(row.name);
    const Entry* before = stored.entry(row.name);
    if (row.status == Status::skipped && before != nullptr && before->measured.status == RunStatus::timed &&
        !limits.may_skip) {
      row.add(Why::skip_replaces_a_time);
      return Effect::fail;
    }
    if (!row.ratio) return effect_of(row.status);
    if (!limits.gate_time) return only_reported(row);
    Entry& entry = plan.baseline.benchmarks.at(row.name);
    const bool same_code =
        launches_the_same(entry.measured, stored.measured().at(row.name)).value_or(same_commit);
    // Cards differ by a few percent. More than that is a fault of the card, or of the code.
    const bool is_plausible = std::abs(*row.ratio - 1) <= 2 * row.tolerance;
    if (reason.empty() && row.status != Status::ok && !(same_code && is_plausible)) {
      row.add(same_code ? Why::more_than_cards_differ_by : Why::code_may_differ);
      plan.verdict.add_step(Effect::fail, Why::add_the_card_at_its_commit);
      return Effect::fail;
    }
    if (entry.cards.empty()) entry.cards[value_of(old->environment, "gpu_uuid")] = 1;
    entry.cards[card] = round_for_storage(*row.ratio);
    if (*row.ratio > 1) acceptance.times_us[row.name] = round_for_storage(median(entry.measured.runs_us));
    plan.changed = true;
    return Effect::pass;
  };
  for (const auto& [name, assessed] : stored.benchmarks) {
    Row& row = plan.verdict.benchmarks.emplace_back(assessed);
    row.effect = add(row);
  }
  plan.verdict = explain(std::move(plan.verdict), evidence);
  plan.baseline.history.push_back(acceptance);
  return plan;
}

}  // namespace kg::gate
