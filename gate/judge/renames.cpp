#include "judge/renames.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/error.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

std::set<std::string> kernel_names(const Measured& measured) {
  std::set<std::string> names;
  for (const Kernel& kernel : measured.kernels) names.insert(kernel.name);
  return names;
}

}  // namespace

Baseline renamed(const Baseline& baseline, const Renames& renames) {
  Baseline result{.environment = baseline.environment, .history = baseline.history};
  for (auto [name, entry] : baseline.benchmarks) {
    const std::string new_name = renames.benchmark(name);
    std::string& full_name = entry.measured.identity.full_name;
    if (new_name != name)
      full_name =
          full_name.starts_with(name) ? fmt::format("{}{}", new_name, full_name.substr(name.size())) : "";
    if (!result.benchmarks.emplace(new_name, std::move(entry)).second)
      throw InputError{
          new_name,
          "another benchmark has that name already; remove that one first, in a commit that is merged"};
  }
  for (Acceptance& acceptance : result.history) {
    std::map<std::string, double> times;
    for (const auto& [name, time] : acceptance.times_us) times[renames.benchmark(name)] = time;
    acceptance.times_us = std::move(times);
    for (std::string& name : acceptance.removed) name = renames.benchmark(name);
    for (std::string& name : acceptance.counters_loosened) name = renames.benchmark(name);
  }
  return result;
}

std::string renamed_path(const std::string& path, const Renames& renames) {
  return path.substr(0, path.rfind('/') + 1) + renames.program(program_of(path)) + ".json";
}

BaselineFolder under_names_of(BaselineFolder before, const BaselineFolder& after) {
  const Renames renames = after.renames.since(before.renames);
  std::map<std::string, Baseline> baselines;
  for (const auto& [path, baseline] : before.baselines) {
    const std::string new_path = renamed_path(path, renames);
    if (!baselines.emplace(new_path, renamed(baseline, renames)).second)
      throw InputError{new_path, "another program has that name already"};
  }
  before.baselines = std::move(baselines);
  for (RatioRule& rule : before.policy.rules) {
    rule.benchmark = renames.benchmark(rule.benchmark);
    rule.against = renames.benchmark(rule.against);
  }
  return before;
}

std::vector<std::string> outdated_items(const Policy& policy, const std::set<std::string>& names,
                                        const Renames& renames) {
  std::vector<std::string> items;
  const auto check = [&](const std::string& pattern, const std::string& place) {
    const auto loses = [&](const std::string& name) {
      return matches(pattern, name) && !matches(pattern, renames.benchmark(name));
    };
    if (std::ranges::any_of(names, loses))
      items.push_back(fmt::format(R"({}: "{}" does not cover the new name)", place, pattern));
  };
  for (const Override& item : policy.overrides) check(item.scope.match, item.scope.place);
  for (const CounterBudget& item : policy.budgets) check(item.scope.match, item.scope.place);
  for (const Waiver& item : policy.waivers) check(item.scope.match, item.scope.place);
  for (const RatioRule& rule : policy.rules) {
    check(rule.benchmark, rule.place);
    check(rule.against, rule.place);
  }
  return items;
}

std::map<std::string, Reason> undeclared_renames(const Baseline& before, const Measurements& now) {
  std::vector<std::string> gone;
  std::vector<std::string> added;
  for (const auto& [name, entry] : before.benchmarks) {
    if (entry.measured.status == RunStatus::timed && !now.contains(name)) gone.push_back(name);
  }
  for (const auto& [name, measured] : now) {
    if (!gone.empty() && measured.status == RunStatus::timed && !before.benchmarks.contains(name))
      added.push_back(name);
  }
  std::map<std::set<std::string>, std::vector<std::string>> gone_by_kernels;
  for (const std::string& name : gone) {
    if (const auto kernels = kernel_names(before.benchmarks.at(name).measured); !kernels.empty())
      gone_by_kernels[kernels].push_back(name);
  }
  const bool is_the_only_one = gone.size() == 1 && added.size() == 1;
  std::map<std::string, Reason> notes;
  for (const std::string& name : added) {
    const std::vector<std::string>& like =
        is_the_only_one ? gone : gone_by_kernels[kernel_names(now.at(name))];
    if (like.size() != 1) continue;
    const double ratio =
        median(now.at(name).runs_us) / median(before.benchmarks.at(like.front()).measured.runs_us);
    notes.emplace(name, Reason{Why::may_be_a_rename, like.front(), Factor{ratio}, shell_word(like.front()),
                               shell_word(name)});
  }
  return notes;
}

}  // namespace kg::gate
