#include "judge/reasons.hpp"

#include <algorithm>

#include "judge/added_reasons.hpp"
#include "judge/renames.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// One of a program's baselines, as the change leaves it.
struct RecordedFile {
  std::string gpu;
  const Baseline* old;  // null if the change adds the file
  const Baseline* now;
  AddedReasons reasons;
};

std::vector<RecordedFile> recorded_files(const BaselineFolder& before, const BaselineFolder& after,
                                         const std::string& program) {
  std::vector<RecordedFile> files;
  const std::vector<Acceptance> none;
  for (const auto& [path, baseline] : after.baselines) {
    if (program_of(path) != program) continue;
    const Baseline* old = before.baselines.contains(path) ? &before.baselines.at(path) : nullptr;
    files.push_back({gpu_of(path), old, &baseline, {old == nullptr ? none : old->history, baseline.history}});
  }
  return files;
}

// A reason accepts the slowdown that was recorded with it, give or take what two cards or hosts differ by.
bool records_as_much(const Row& row, const RecordedFile& file, double accepted_us, const Limits& limits) {
  if (file.old == nullptr || !file.old->benchmarks.contains(row.name)) return true;
  Entry old = file.old->benchmarks.at(row.name);
  if (old.measured.runs_us.empty()) return true;
  if (const auto now = file.now->benchmarks.find(row.name); now != file.now->benchmarks.end())
    old = in_terms_of(std::move(old), now->second.measured.identity);
  const double recorded = accepted_us / round_for_storage(median(old.measured.runs_us));
  return recorded > 1 &&
         row.ratio <= recorded * (1 + (limits.gate_time ? 2 * limits.tolerance : limits.must_see));
}

std::string recorded_reason(const Row& row, const std::vector<RecordedFile>& files, const Policy& before,
                            const Policy& after, const std::string& gpu) {
  // A card that has no baseline goes by what the others' say.
  const bool has_its_own = std::ranges::count(files, gpu, &RecordedFile::gpu) != 0;
  for (const RecordedFile& file : files) {
    if (has_its_own && file.gpu != gpu) continue;
    const auto is_enough = [&](double accepted_us) {
      return records_as_much(row, file, accepted_us, after.limits(row.name, file.gpu));
    };
    std::string reason = row.status == Status::slower ? file.reasons.for_time(row.name, is_enough)
                                                      : file.reasons.for_time_or_removal(row.name);
    if (!reason.empty()) return reason;
  }
  return row.status == Status::slower ? "" : added_policy_reason(before, after, row.name, gpu);
}

std::string recorded_reason(const BudgetRow& row, const std::vector<RecordedFile>& files,
                            const Policy& before, const Policy& after, const std::string& gpu) {
  for (const RecordedFile& file : files) {
    if (file.old == nullptr) continue;
    if (std::string reason = file.reasons.for_worse_counts(row.benchmark); !reason.empty()) return reason;
  }
  const std::string reason = added_policy_reason(before, after, row.name, gpu);
  return reason.empty() ? added_policy_reason(before, after, row.benchmark, gpu) : reason;
}

bool was_in_the_policy(const BudgetRow& row, const Policy& policy, const std::string& gpu) {
  return std::ranges::any_of(policy.limits(row.benchmark, gpu).budgets, [&](const CounterBudget& budget) {
    return budget.counter == row.counter && budget.lower_is_better == row.lower_is_better &&
           budget.limit == row.bound;
  });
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
  const BaselineFolder earlier = under_names_of(before, after);
  const std::vector<RecordedFile> files = recorded_files(earlier, after, program);
  for (Row& row : verdict.benchmarks) {
    if (row.effect != Effect::fail || row.status == Status::error) continue;
    if (const std::string reason = recorded_reason(row, files, earlier.policy, after.policy, gpu);
        !reason.empty()) {
      row.effect = Effect::pass;
      row.add_note("accepted in this change: " + reason);
    }
  }
  for (BudgetRow& row : verdict.budgets) {
    // The change may be the one that sets the limit.
    if (row.excused_by_base && !was_in_the_policy(row, earlier.policy, gpu))
      row.effect = row.within_noise ? Effect::undecided : Effect::fail;
    if (row.effect != Effect::fail || !row.is_relative) continue;
    if (const std::string reason = recorded_reason(row, files, earlier.policy, after.policy, gpu);
        !reason.empty()) {
      row.effect = Effect::pass;
      row.add_note("accepted in this change: " + reason);
    }
  }
}

}  // namespace kg::gate
