#include "baselines/add_card.hpp"

#include <fmt/format.h>

#include <cmath>
#include "baselines/record.hpp"
#include "explain/causes.hpp"
#include "judge/combine.hpp"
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
                           const Policy& policy, Conditions conditions, const std::string& reason) {
  const Environment now = common_environment(runs);
  if (const std::string why = obstacle(old, now); !old || !why.empty()) {
    throw Stop{Effect::undecided, fmt::format("This card cannot be added: {}.", why),
               "Nothing was written. Update without --add-card."};
  }
  conditions.record_command.clear();
  conditions.budget = {.runs = runs.size(), .spent = true};
  UpdatePlan plan{.baseline = *old, .verdict = judge(runs, StoredReference{old}, policy, conditions)};
  plan.verdict.rules.clear();
  plan.verdict.budgets.clear();
  plan.verdict.steps.clear();
  const std::string card = value_of(now, "gpu_uuid");
  const std::string commit = value_of(now, "commit");
  const bool same_commit =
      commit == value_of(old->environment, "commit") && commit != "unknown" && !commit.ends_with("-dirty");
  Acceptance acceptance =
      make_acceptance(now, conditions.today, reason.empty() ? "takes in the card " + card : reason);
  const Measurements measurements = combine(runs);
  for (Row& row : plan.verdict.benchmarks) {
    if (!row.ratio || !row.gated) continue;
    Entry& entry = plan.baseline.benchmarks.at(row.name);
    const bool same_code = launches_the_same(entry.measured, measurements.at(row.name)).value_or(same_commit);
    // Cards differ by a few percent. More than that is a fault of the card, or of the code.
    const bool is_plausible = std::abs(*row.ratio - 1) <= 2 * row.tolerance;
    if (reason.empty() && row.status != Status::ok && !(same_code && is_plausible)) {
      row.effect = Effect::fail;
      row.add_note(same_code ? "that is more than cards differ by" : "its code may not be the baseline's");
      plan.verdict.add_step(
          Effect::fail,
          "Nothing was written. Add the card at the baseline's commit, or accept it with --reason '...'");
      continue;
    }
    row.effect = Effect::pass;
    if (entry.cards.empty()) entry.cards[value_of(old->environment, "gpu_uuid")] = 1;
    entry.cards[card] = round_for_storage(*row.ratio);
    if (*row.ratio > 1) acceptance.times_us[row.name] = round_for_storage(median(entry.measured.runs_us));
    plan.changed = true;
  }
  plan.baseline.history.push_back(acceptance);
  return plan;
}

}  // namespace kg::gate
