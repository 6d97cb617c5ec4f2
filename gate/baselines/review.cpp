#include "baselines/review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "baselines/loosened_budgets.hpp"
#include "baselines/loosened_policy.hpp"
#include "baselines/strictness.hpp"
#include "judge/added_reasons.hpp"
#include "judge/excuses.hpp"
#include "judge/renames.hpp"
#include "judge/resources.hpp"
#include "model/statistics.hpp"

namespace kg::gate {
namespace {

// Finds the file that judges a runner in place of another: the one at its path, or else one for the same
// program and hardware.
class Counterparts {
 public:
  explicit Counterparts(const BaselineFolder& contents) : contents_(contents) {
    for (const auto& [path, baseline] : contents.baselines)
      by_gpu_and_program_[{gpu_of(path), program_of(path)}].push_back(&baseline);
  }

  [[nodiscard]] const Baseline* of(const std::string& path, const Baseline& baseline) const {
    if (contents_.baselines.contains(path)) return &contents_.baselines.at(path);
    const auto others = by_gpu_and_program_.find({gpu_of(path), program_of(path)});
    if (others == by_gpu_and_program_.end()) return nullptr;
    const Baseline* found = nullptr;
    for (const Baseline* other : others->second) {
      if (!hardware_differences(baseline.environment, other->environment).empty()) continue;
      if (found == nullptr || software_differences(baseline.environment, other->environment).empty())
        found = other;
    }
    return found;
  }

 private:
  const BaselineFolder& contents_;
  std::map<std::pair<std::string, std::string>, std::vector<const Baseline*>> by_gpu_and_program_;
};

class Reviewer {
 public:
  Reviewer(const BaselineFolder& before, const BaselineFolder& after)
      : before_(under_names_of(before, after)),
        after_(after),
        renames_(after.renames.since(before.renames)),
        back_(renames_.reversed()) {}

  Verdict review() {
    const Counterparts earlier{before_};
    const Counterparts later{after_};
    for (const auto& [path, old] : before_.baselines) review_times(path, old, later.of(path, old));
    for (const auto& [path, added] : after_.baselines) {
      const Baseline* old = before_.baselines.contains(path) ? nullptr : earlier.of(path, added);
      if (old != nullptr) review_times(path, *old, &added);
    }
    for (const auto& [path, old] : before_.resources) review_resources(path, old);
    review_policy();
    review_renames();
    verdict_.tests.push_back({{.name = "review of the baselines"}});
    return std::move(verdict_);
  }

 private:
  [[nodiscard]] std::string policy_reason(const std::string& name, const std::string& gpu) const {
    return added_policy_reason(before_.policy, after_.policy, name, gpu);
  }

  void report(const std::string& name, const std::string& gpu, const Reasons& changes,
              const std::string& reason) {
    if (changes.empty()) return;
    const Reason found = reason.empty() ? Reason{Why::loosened_without_reason, name, changes}
                                        : Reason{Why::loosened_with_reason, name, changes, reason};
    Reasons& reported = reported_[{name, gpu}];
    if (std::ranges::count(reported, found) != 0) return;
    reported.push_back(found);
    Finding& finding = reason.empty() ? verdict_.add_finding(Effect::fail, found, Why::record_why)
                                      : verdict_.add_finding(Effect::pass, found);
    finding.gpu = gpu;
    finding.for_reviewers = true;
  }

  [[nodiscard]] std::string either_reason(const std::string& recorded, const std::string& name,
                                          const std::string& gpu) const {
    return recorded.empty() ? policy_reason(name, gpu) : recorded;
  }

  void review_policy() {
    // What is said of all GPUs alike is said once.
    const std::vector<Loosening> found = loosened_policy(before_, after_);
    std::map<std::string, const Loosening*> everywhere;
    for (const Loosening& item : found) {
      if (item.gpu == kAnyOtherGpu) everywhere[item.subject] = &item;
    }
    for (const Loosening& item : found) {
      const std::string reason = policy_reason(item.example, item.gpu);
      const Loosening* all = everywhere.contains(item.subject) ? everywhere.at(item.subject) : nullptr;
      const bool is_alike =
          all != nullptr && all->changes == item.changes && policy_reason(all->example, all->gpu) == reason;
      report(item.subject, is_alike ? "" : item.gpu, item.changes, reason);
    }
    for (const Waiver& waiver : after_.policy.waivers) {
      const bool known = std::ranges::any_of(before_.policy.waivers, [&](const Waiver& old) {
        return old.scope.match == waiver.scope.match && old.scope.gpus == waiver.scope.gpus &&
               old.expires >= waiver.expires;
      });
      if (!known) report(waiver.scope.match, "", {{Why::waived_until, waiver.expires}}, waiver.reason);
    }
  }

  void review_renames() {
    for (const Rename& step : renames_.steps) {
      verdict_.add_finding(Effect::pass, {Why::renamed, step.from, step.to}).for_reviewers = true;
    }
    // A pattern is itself a name, which stands for those that no baseline has.
    std::set<std::string> names;
    for (const Rename& step : renames_.steps) names.insert(step.to);
    for (const auto& [path, baseline] : after_.baselines) {
      for (const auto& [name, entry] : baseline.benchmarks) names.insert(name);
    }
    for (const Waiver& waiver : after_.policy.waivers) names.insert(waiver.scope.match);
    for (const std::string& name : names) {
      const std::string former = back_.benchmark(name);
      const auto covers = [](const std::string& benchmark) {
        return [&benchmark](const Waiver& waiver) { return matches(waiver.scope.match, benchmark); };
      };
      if (former != name && std::ranges::any_of(before_.policy.waivers, covers(name)) &&
          std::ranges::none_of(before_.policy.waivers, covers(former)))
        report(name, "", {Why::renamed_into_a_waiver}, policy_reason(name, ""));
    }
  }

  void note_undeclared_renames(const Baseline& old, const Baseline& now, const std::string& gpu) {
    Measurements times;
    for (const auto& [name, entry] : now.benchmarks) times[name] = entry.measured;
    for (const auto& [name, note] : undeclared_renames(old, times)) {
      Finding& finding = verdict_.add_finding(Effect::pass, {Why::is_new_but, name, Reasons{note}});
      finding.gpu = gpu;
      finding.for_reviewers = true;
    }
  }

  void review_times(const std::string& path, const Baseline& old, const Baseline* now) {
    const std::string gpu = gpu_of(path);
    if (now != nullptr) {
      if (const auto changes = hardware_differences(old.environment, now->environment); !changes.empty())
        report(path, gpu, {{Why::list, changes}}, policy_reason(path, gpu));
      note_undeclared_renames(old, *now, gpu);
    }
    const AddedReasons reasons{old.history, now == nullptr ? old.history : now->history};
    for (const auto& [name, entry] : old.benchmarks) {
      const Entry* after =
          now != nullptr && now->benchmarks.contains(name) ? &now->benchmarks.at(name) : nullptr;
      const Limits limits = before_.policy.limits(back_.benchmark(name), gpu);
      if (after != nullptr) {
        report(name, gpu, loosened_counters(entry.measured, after->measured, limits),
               either_reason(reasons.for_worse_counts(name), name, gpu));
      }
      const Reasons change = loosening(entry, after, limits);
      if (change.empty()) continue;
      // A reason accepts the time that was recorded with it, and none that is slower still.
      const auto is_enough = [&](double accepted_us) {
        constexpr double kRounding = 1.0001;
        return median(after->measured.runs_us) <= kRounding * accepted_us;
      };
      const bool has_a_time = after != nullptr && !after->measured.runs_us.empty();
      report(name, gpu, change,
             either_reason(has_a_time ? reasons.for_time(name, is_enough) : reasons.for_removal(name), name,
                           gpu));
    }
  }

  void review_resources(const std::string& path, const ResourceBaseline& old) {
    if (!after_.resources.contains(path)) {
      report(path, "", {Why::resource_baseline_removed}, policy_reason(path, ""));
      return;
    }
    const ResourceBaseline& now = after_.resources.at(path);
    const AddedReasons reasons{old.history, now.history};
    for (const auto& [name, resources] : old.kernels) {
      const bool is_kept = now.kernels.contains(name);
      const Reasons change =
          is_kept ? resource_regression(resources, now.kernels.at(name)) : Reasons{Why::kernel_line_removed};
      if (change.empty()) continue;
      report(name, "", {{Why::in_the_file, path, change}},
             either_reason(is_kept ? reasons.for_worse_counts(name) : reasons.for_removal(name), name, ""));
    }
  }

  BaselineFolder before_;
  const BaselineFolder& after_;
  Renames renames_;
  Renames back_;
  std::map<std::pair<std::string, std::string>, Reasons> reported_;
  Verdict verdict_;
};

}  // namespace

Verdict review(const BaselineFolder& before, const BaselineFolder& after) {
  return Reviewer{before, after}.review();
}

}  // namespace kg::gate
