#include "baselines/loosened_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "baselines/loosened_budgets.hpp"
#include "judge/tolerances.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

struct Example {
  std::string name;
  std::string gpu;
  double time_us = 1;  // where there is none, one so short that any floor shows
};

Reasons loosened_limits(const Policy& old_policy, const Policy& new_policy, const Example& subject,
                        const std::string& former_name) {
  const Limits before = old_policy.limits(former_name, subject.gpu);
  const Limits after = new_policy.limits(subject.name, subject.gpu);
  // Judged by what passes, so that a floor counts only where it takes effect.
  const double time = subject.time_us;
  Reasons changes = loosened_budgets(before, after);
  const std::size_t of_budgets = changes.size();
  if (after.tolerance > before.tolerance) {
    changes.emplace_back(Why::tolerance_raised, Percent{before.tolerance}, Percent{after.tolerance});
  } else if (tolerance_us(time, after) > tolerance_us(time, before)) {
    changes.emplace_back(Why::floor_raised, Duration{tolerance_us(time, after)});
  }
  if (after.tolerance_in_pairs() > before.tolerance_in_pairs() &&
      (before.paired_tolerance || after.paired_tolerance)) {
    changes.emplace_back(Why::paired_tolerance_raised, Percent{before.tolerance_in_pairs()},
                         Percent{after.tolerance_in_pairs()});
  } else if (changes.size() == of_budgets &&
             paired_tolerance_us(time, after) > paired_tolerance_us(time, before)) {
    changes.emplace_back(Why::floor_raised, Duration{paired_tolerance_us(time, after)});
  }
  if (after.must_see > before.must_see) changes.emplace_back(Why::must_see_raised, Percent{after.must_see});
  if (after.drift_limit > before.drift_limit) {
    changes.emplace_back(Why::drift_limit_raised, Percent{after.drift_limit});
  }
  if ((before.gate_time && !after.gate_time) || (before.gate_pairs && !after.gate_pairs))
    changes.emplace_back(Why::time_no_longer_gated);
  if (after.may_skip && !before.may_skip) changes.emplace_back(Why::may_now_skip);
  for (const Override& item : new_policy.overrides) {
    if (!item.skip_message.empty() && item.scope.covers(subject.name, subject.gpu) &&
        !old_policy.declares_skip(former_name, subject.gpu, item.skip_message)) {
      changes.emplace_back(Why::error_now_a_skip, item.skip_message);
    }
  }
  return changes;
}

Reasons loosened_rule(const RatioRule& before, const std::vector<RatioRule>& rules, const std::string& gpu) {
  double threshold = 0;
  for (const RatioRule& rule : rules) {
    const bool same_ratio =
        rule.benchmark == before.benchmark && rule.against == before.against && rule.by == before.by;
    if (same_ratio && rule.binds_on(gpu)) threshold = std::max(threshold, rule.at_least);
  }
  if (threshold == 0) return {{Why::rule_no_longer_binds, gpu}};
  return threshold < before.at_least ? Reasons{{Why::rule_lowered, before.at_least, threshold}} : Reasons{};
}

// A pattern is itself a name that only it and wider patterns match. Put into another's star, it gives a name
// from where the two overlap.
std::vector<std::pair<std::string, std::string>> examples_of(const std::set<std::string>& patterns) {
  std::vector<std::pair<std::string, std::string>> examples;
  examples.reserve(patterns.size());
  for (const std::string& pattern : patterns) examples.emplace_back(pattern, pattern);
  for (const std::string& outer : patterns) {
    for (const std::string& inner : patterns) {
      const std::string example = boost::replace_all_copy(outer, "*", inner);
      if (!matches(outer, inner) && !matches(inner, outer) && matches(inner, example)) {
        examples.emplace_back(fmt::format("{} and {}", outer, inner), example);
      }
    }
  }
  return examples;
}

std::vector<Loosening> loosened_coverage(const Policy& before, const Policy& after) {
  std::set<std::string> patterns;
  std::set<std::string> gpus{kAnyOtherGpu};
  for (const Policy* policy : {&before, &after}) {
    for (const CoverageDemand& demand : policy->coverage) {
      patterns.insert(demand.scope.match);
      gpus.insert(demand.scope.gpus.begin(), demand.scope.gpus.end());
    }
  }
  gpus.erase("*");
  std::vector<Loosening> found;
  for (const auto& [shown, example] : examples_of(patterns)) {
    for (const std::string& gpu : gpus) {
      const Coverage then = before.coverage_needed(example, gpu);
      const Coverage now = after.coverage_needed(example, gpu);
      Reasons changes;
      if (then.tested && !now.tested) changes.emplace_back(Why::coverage_no_longer_required, "tested");
      if (then.timed && !now.timed) changes.emplace_back(Why::coverage_no_longer_required, "timed");
      if (!changes.empty()) found.push_back({shown, example, gpu, changes});
    }
  }
  return found;
}

}  // namespace

std::vector<Loosening> loosened_policy(const BaselineFolder& before, const BaselineFolder& after) {
  std::vector<Loosening> found;
  std::set<std::string> gpus{kAnyOtherGpu};
  std::set<std::pair<std::string, std::string>> examined;
  const Renames renames = after.renames.since(before.renames);
  const Renames back = renames.reversed();
  const auto examine = [&](const std::string& shown, const Example& subject) {
    const bool is_renamed_away = renames.benchmark(back.benchmark(subject.name)) != subject.name;
    if (is_renamed_away || !examined.emplace(subject.name, subject.gpu).second) return;
    const Reasons changes =
        loosened_limits(before.policy, after.policy, subject, back.benchmark(subject.name));
    if (!changes.empty()) found.push_back({shown, subject.name, subject.gpu, changes});
  };
  for (const auto& [path, baseline] : before.baselines) {
    gpus.insert(gpu_of(path));
    for (const auto& [name, entry] : baseline.benchmarks) {
      examine(name,
              {name, gpu_of(path), entry.measured.runs_us.empty() ? 1 : median(entry.measured.runs_us)});
    }
  }

  std::set<std::string> patterns;
  for (const Policy* policy : {&before.policy, &after.policy}) {
    const auto take_in = [&](const Scope& scope) {
      patterns.insert(scope.match);
      gpus.insert(scope.gpus.begin(), scope.gpus.end());
    };
    for (const Override& item : policy->overrides) take_in(item.scope);
    for (const CounterBudget& budget : policy->budgets) take_in(budget.scope);
  }
  gpus.erase("*");  // kAnyOtherGpu stands for it
  for (const Rename& step : renames.steps) {
    if (!step.is_program) patterns.insert(step.to);
  }
  for (const auto& [shown, example] : examples_of(patterns)) {
    // An overlap matters only if neither of its patterns has shown the change.
    const auto covers_it = [&, &name = example](const Loosening& known) {
      return matches(known.example, name);
    };
    if (shown != example && std::ranges::any_of(found, covers_it)) continue;
    for (const std::string& gpu : gpus) examine(shown, {example, gpu});
  }

  std::ranges::move(loosened_coverage(before.policy, after.policy), std::back_inserter(found));
  for (const RatioRule& rule : before.policy.rules) {
    for (const std::string& gpu : rule.gpus) {
      const Reasons changes = loosened_rule(rule, after.policy.rules, gpu);
      if (!changes.empty()) found.push_back({rule.name, rule.name, gpu, changes});
    }
  }
  return found;
}

}  // namespace kg::gate
