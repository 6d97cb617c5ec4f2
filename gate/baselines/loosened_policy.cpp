#include "baselines/loosened_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "judge/budgets.hpp"
#include "judge/decision.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

struct Subject {
  std::string name;
  std::string gpu;
  double time_us = 1;  // where there is none, one so short that any floor shows
};

std::string loosened_limits(const Policy& old_policy, const Policy& new_policy, const Subject& subject,
                            const std::string& former_name) {
  const Limits before = old_policy.limits(former_name, subject.gpu);
  const Limits after = new_policy.limits(subject.name, subject.gpu);
  // Judged by what passes, so that a floor counts only where it takes effect.
  const double time = subject.time_us;
  std::vector<std::string> changes = loosened_budgets(before, after);
  const std::size_t of_budgets = changes.size();
  if (after.tolerance > before.tolerance) {
    changes.push_back(fmt::format("its tolerance goes from {} to {}", format_percent(before.tolerance),
                                  format_percent(after.tolerance)));
  } else if (allowance_us(time, after) > allowance_us(time, before)) {
    changes.push_back("its floor rises to " + format_time(allowance_us(time, after)));
  }
  if (after.tolerance_in_pairs() > before.tolerance_in_pairs() &&
      (before.paired_tolerance || after.paired_tolerance)) {
    changes.push_back(fmt::format("its paired tolerance goes from {} to {}",
                                  format_percent(before.tolerance_in_pairs()),
                                  format_percent(after.tolerance_in_pairs())));
  } else if (changes.size() == of_budgets &&
             paired_allowance_us(time, after) > paired_allowance_us(time, before)) {
    changes.push_back("its floor rises to " + format_time(paired_allowance_us(time, after)));
  }
  if (after.must_see > before.must_see)
    changes.push_back(fmt::format("a slowdown of {} may now hide", format_percent(after.must_see)));
  if (after.drift_limit > before.drift_limit) {
    changes.push_back("its drift limit rises to " + format_percent(after.drift_limit));
  }
  if ((before.gate_time && !after.gate_time) || (before.gate_pairs && !after.gate_pairs))
    changes.emplace_back("its time is no longer gated");
  if (after.may_skip && !before.may_skip) changes.emplace_back("it may now skip");
  for (const Override& item : new_policy.overrides) {
    if (!item.skip_message.empty() && item.scope.covers(subject.name, subject.gpu) &&
        !old_policy.declares_skip(former_name, subject.gpu, item.skip_message)) {
      changes.push_back(fmt::format(R"(the error "{}" now counts as a skip)", item.skip_message));
    }
  }
  return join(changes);
}

std::string loosened_rule(const RatioRule& before, const std::vector<RatioRule>& rules,
                          const std::string& gpu) {
  double threshold = 0;
  for (const RatioRule& rule : rules) {
    const bool same_ratio =
        rule.benchmark == before.benchmark && rule.against == before.against && rule.by == before.by;
    if (same_ratio && rule.binds_on(gpu)) threshold = std::max(threshold, rule.at_least);
  }
  if (threshold == 0) return "the rule no longer binds on " + gpu;
  return threshold < before.at_least ? fmt::format("the rule goes from {} to {}", before.at_least, threshold)
                                     : "";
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

}  // namespace

std::vector<Loosening> loosened_policy(const BaselineFolder& before, const BaselineFolder& after) {
  std::vector<Loosening> found;
  std::set<std::string> gpus{kAnyOtherGpu};
  std::set<std::pair<std::string, std::string>> examined;
  const Renames renames = after.renames.since(before.renames);
  const Renames back = renames.reversed();
  const auto examine = [&](const std::string& shown, const Subject& subject) {
    const bool is_renamed_away = renames.benchmark(back.benchmark(subject.name)) != subject.name;
    if (is_renamed_away || !examined.emplace(subject.name, subject.gpu).second) return;
    const std::string change =
        loosened_limits(before.policy, after.policy, subject, back.benchmark(subject.name));
    if (!change.empty()) found.push_back({shown, subject.name, subject.gpu, change});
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

  for (const RatioRule& rule : before.policy.rules) {
    for (const std::string& gpu : rule.gpus) {
      const std::string change = loosened_rule(rule, after.policy.rules, gpu);
      if (!change.empty()) found.push_back({rule.name, rule.name, gpu, change});
    }
  }
  return found;
}

}  // namespace kg::gate
