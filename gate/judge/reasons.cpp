#include "judge/reasons.hpp"

namespace kg::gate {
namespace {

std::string recorded_reason(const Row& row, const BaselineFolder& before, const BaselineFolder& after,
                            const std::string& program, const std::string& gpu) {
  const auto covers = [&](const Acceptance& accepted) {
    return accepted.times_us.contains(row.name) ||
           (row.status != Status::slower && std::ranges::count(accepted.removed, row.name) != 0);
  };
  // A card that has no baseline goes by what the others' say.
  const bool has_its_own = std::ranges::any_of(after.baselines, [&](const auto& item) {
    return program_of(item.first) == program && gpu_of(item.first) == gpu;
  });
  for (const auto& [path, baseline] : after.baselines) {
    if (program_of(path) != program || (has_its_own && gpu_of(path) != gpu)) continue;
    const std::vector<Acceptance> earlier =
        before.baselines.contains(path) ? before.baselines.at(path).history : std::vector<Acceptance>{};
    if (std::string reason = added_reason(earlier, baseline.history, covers); !reason.empty()) return reason;
  }
  return row.status == Status::slower ? "" : added_policy_reason(before.policy, after.policy, row.name, gpu);
}

}  // namespace

std::string added_policy_reason(const Policy& before, const Policy& after, const std::string& name,
                                const std::string& gpu) {
  for (const Reason& reason : after.reasons) {
    if (reason.scope.covers(name, gpu) && std::ranges::count(before.reasons, reason.text, &Reason::text) == 0)
      return reason.text;
  }
  return "";
}

void accept_recorded_changes(Verdict& verdict, const BaselineFolder& before, const BaselineFolder& after,
                             const std::string& program, const std::string& gpu) {
  for (Row& row : verdict.benchmarks) {
    if (row.effect != Effect::fail || row.status == Status::error) continue;
    if (const std::string reason = recorded_reason(row, before, after, program, gpu); !reason.empty()) {
      row.effect = Effect::pass;
      row.add_note("accepted in this change: " + reason);
    }
  }
}

}  // namespace kg::gate
