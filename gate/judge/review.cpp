#include "judge/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "judge/decision.hpp"
#include "judge/resources.hpp"
#include "judge/statistics.hpp"
#include "judge/update.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

struct Contents {
  Policy policy;
  std::map<std::string, Baseline> baselines;
  std::map<std::string, ResourceBaseline> resources;
};

Contents parse_folder(const Folder& folder, const std::string& origin) {
  Contents contents;
  for (const auto& [path, bytes] : folder) {
    if (path == "policy.json") {
      contents.policy = parse_policy(bytes, origin + path);
    } else if (path.starts_with("resources/")) {
      contents.resources[path] = parse_resources(bytes, origin + path);
    } else if (path.find('/') != std::string::npos) {
      contents.baselines[path] = parse_baseline(bytes, origin + path);
    }
  }
  return contents;
}

std::string gpu_of(const std::string& path) {
  return path.substr(0, path.find('/'));
}

// The file that judges a runner in place of the one at `path`: itself, or else another for the same program
// and hardware.
const Baseline* counterpart(const Contents& contents, const std::string& path, const Baseline& baseline) {
  const auto fits = [&](const Baseline& other) {
    return hardware_differences(baseline.environment, other.environment).empty();
  };
  if (contents.baselines.contains(path)) return &contents.baselines.at(path);
  const Baseline* found = nullptr;
  for (const auto& [other_path, other] : contents.baselines) {
    const bool same_program =
        std::filesystem::path{other_path}.filename() == std::filesystem::path{path}.filename();
    if (!same_program || gpu_of(other_path) != gpu_of(path) || !fits(other)) continue;
    if (found == nullptr || software_differences(baseline.environment, other.environment).empty()) {
      found = &other;
    }
  }
  return found;
}

// The reason in the last item of `after` that is not in `before` and for which `covers` holds.
template <class Change, class Covers>
std::string added_reason(const std::vector<Change>& before, const std::vector<Change>& after,
                         const Covers& covers) {
  std::string reason;
  for (const Change& change : after) {
    if (covers(change) && !change.reason.empty() && std::ranges::find(before, change) == before.end()) {
      reason = change.reason;
    }
  }
  return reason;
}

std::string loosened_limits(const Limits& before, const Limits& after, const Measured& measured) {
  // Judged by what passes, so that a floor counts only where it takes effect.
  const Measured time{.runs_us = {measured.ending == Ending::timed ? median(measured.runs_us) : 1}};
  std::vector<std::string> changes;
  if (after.tolerance > before.tolerance) {
    changes.push_back(fmt::format("its tolerance goes from {} to {}", format_percent(before.tolerance),
                                  format_percent(after.tolerance)));
  } else if (allowance_us(time, after) > allowance_us(time, before)) {
    changes.push_back("its floor rises to " + format_time(allowance_us(time, after)));
  }
  if (after.drift_limit > before.drift_limit) {
    changes.push_back("its drift limit rises to " + format_percent(after.drift_limit));
  }
  if (before.gate_time && !after.gate_time) changes.emplace_back("its time is no longer gated");
  if (after.may_skip && !before.may_skip) changes.emplace_back("it may now skip");
  return join(changes);
}

std::string loosened_rule(const RatioRule& before, const std::vector<RatioRule>& rules) {
  const auto same_ratio = [&](const RatioRule& rule) {
    return rule.benchmark == before.benchmark && rule.against == before.against && rule.by == before.by;
  };
  for (const std::string& gpu : before.gpus) {
    double threshold = 0;
    for (const RatioRule& rule : rules) {
      if (same_ratio(rule) && rule.binds_on(gpu)) threshold = std::max(threshold, rule.at_least);
    }
    if (threshold == 0) return "the rule no longer binds on " + gpu;
    if (threshold < before.at_least) {
      return fmt::format("the rule goes from {} to {}", before.at_least, threshold);
    }
  }
  return "";
}

class Reviewer {
 public:
  Reviewer(const Folder& before, const Folder& after)
      : before_(parse_folder(before, "the target branch's ")), after_(parse_folder(after, "")) {}

  Verdict review() {
    for (const auto& [path, old] : before_.baselines) {
      review_times(path, old, counterpart(after_, path, old));
      review_limits(gpu_of(path), old);
    }
    for (const auto& [path, added] : after_.baselines) {
      const Baseline* old = before_.baselines.contains(path) ? nullptr : counterpart(before_, path, added);
      if (old != nullptr) review_times(path, *old, &added);
    }
    for (const auto& [path, old] : before_.resources) review_resources(path, old);
    for (const RatioRule& rule : before_.policy.rules) {
      report(rule.name, rule.gpus.empty() ? "" : rule.gpus.front(), loosened_rule(rule, after_.policy.rules),
             "");
    }
    for (const Waiver& waiver : after_.policy.waivers) {
      const bool known = std::ranges::any_of(before_.policy.waivers, [&](const Waiver& old) {
        return old.scope.match == waiver.scope.match && old.scope.gpus == waiver.scope.gpus &&
               old.expires >= waiver.expires;
      });
      if (!known) report(waiver.scope.match, "", "waived until " + waiver.expires, waiver.reason);
    }
    verdict_.tests.push_back({{.name = "review of the baselines"}});
    return std::move(verdict_);
  }

 private:
  // A reason that the target branch already has explains an earlier change.
  [[nodiscard]] std::string policy_reason(const std::string& name, const std::string& gpu) const {
    for (const Reason& reason : after_.policy.reasons) {
      const bool known = std::ranges::any_of(before_.policy.reasons,
                                             [&](const Reason& old) { return old.text == reason.text; });
      if (!known && reason.scope.covers(name, gpu)) return reason.text;
    }
    return "";
  }

  void report(const std::string& name, const std::string& gpu, const std::string& change,
              std::string reason) {
    if (change.empty() || !reported_.insert(join({name, gpu, change})).second) return;
    if (reason.empty()) reason = policy_reason(name, gpu);
    Finding& finding =
        reason.empty()
            ? verdict_.add_finding(
                  Effect::fail, fmt::format("{}: {}. No reason is recorded.", name, change),
                  R"(Record why: update with --reason, or add {"match": ..., "reason": ...} to "reasons" in the policy.)")
            : verdict_.add_finding(Effect::pass, fmt::format("{}: {}. Reason: {}", name, change, reason));
    finding.gpu = gpu;
    finding.for_reviewers = true;
  }

  void review_times(const std::string& path, const Baseline& old, const Baseline* now) {
    if (now != nullptr) {
      report(path, gpu_of(path), join(hardware_differences(old.environment, now->environment)), "");
    }
    for (const auto& [name, entry] : old.benchmarks) {
      const std::string& benchmark = name;
      const auto covers = [&](const Acceptance& change) {
        return change.times_us.contains(benchmark) || std::ranges::count(change.removed, benchmark) != 0;
      };
      const Entry* after =
          now != nullptr && now->benchmarks.contains(name) ? &now->benchmarks.at(name) : nullptr;
      report(name, gpu_of(path), loosening(entry, after, before_.policy.limits(name, gpu_of(path))),
             now == nullptr ? "" : added_reason(old.history, now->history, covers));
    }
  }

  void review_limits(const std::string& gpu, const Baseline& old) {
    for (const auto& [name, entry] : old.benchmarks) {
      report(
          name, gpu,
          loosened_limits(before_.policy.limits(name, gpu), after_.policy.limits(name, gpu), entry.measured),
          "");
    }
  }

  void review_resources(const std::string& path, const ResourceBaseline& old) {
    if (!after_.resources.contains(path)) {
      report(path, "", "the resource baseline is removed", "");
      return;
    }
    const ResourceBaseline& now = after_.resources.at(path);
    for (const auto& [name, resources] : old.kernels) {
      const std::string& kernel = name;
      const auto covers = [&](const ResourceChange& change) {
        return std::ranges::count(change.kernels, kernel) != 0;
      };
      const std::string change =
          now.kernels.contains(name) ? resource_regression(resources, now.kernels.at(name)) : "";
      if (!change.empty()) {
        report(name, "", fmt::format("in {}, {}", path, change),
               added_reason(old.history, now.history, covers));
      }
    }
  }

  Contents before_;
  Contents after_;
  std::set<std::string> reported_;
  Verdict verdict_;
};

}  // namespace

Verdict review(const Folder& before, const Folder& after) {
  return Reviewer{before, after}.review();
}

}  // namespace kg::gate
