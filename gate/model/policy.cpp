#include "model/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "model/environment.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

bool names_gpu(const std::vector<std::string>& patterns, const std::string& gpu) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return is_name_of_gpu(pattern, gpu); });
}

}  // namespace

bool is_name_of_gpu(const std::string& pattern, const std::string& gpu) {
  return matches(pattern, gpu) ||
         (pattern.find('*') == std::string::npos && names_card(pattern, {{"gpu_name", gpu}}));
}

bool Scope::covers(const std::string& name, const std::string& gpu) const {
  return matches(match, name) && names_gpu(gpus, gpu);
}

bool RatioRule::binds_on(const std::string& gpu) const {
  return names_gpu(gpus, gpu);
}

Limits Policy::limits(const std::string& name, const std::string& gpu) const {
  Limits limits;
  for (const Override& item : overrides) {
    if (!item.scope.covers(name, gpu)) continue;
    limits.tolerance = item.tolerance.value_or(limits.tolerance);
    limits.drift_limit = item.drift_limit.value_or(limits.drift_limit);
    limits.gate_time = item.gate_time.value_or(limits.gate_time);
    limits.gate_pairs = item.gate_pairs.value_or(limits.gate_pairs);
    limits.may_skip = item.may_skip.value_or(limits.may_skip);
    limits.must_see = item.must_see.value_or(limits.must_see);
    if (item.paired_tolerance) limits.paired_tolerance = item.paired_tolerance;
    if (item.floor_us) limits.floor_us = item.floor_us;
  }
  for (const CounterBudget& budget : budgets) {
    if (!budget.scope.covers(name, gpu)) continue;
    std::erase_if(limits.budgets, [&](const CounterBudget& earlier) { return budget.replaces(earlier); });
    limits.budgets.push_back(budget);
  }
  return limits;
}

Coverage Policy::coverage_needed(const std::string& kernel, const std::string& gpu) const {
  Coverage needs;
  for (const CoverageDemand& demand : coverage) {
    if (demand.scope.covers(kernel, gpu)) needs = demand.needs;
  }
  return needs;
}

bool Policy::declares_skip(const std::string& name, const std::string& gpu,
                           const std::string& message) const {
  return std::ranges::any_of(overrides, [&](const Override& item) {
    return !item.skip_message.empty() && item.scope.covers(name, gpu) && matches(item.skip_message, message);
  });
}

const Waiver* Policy::waiver(const std::string& name, const std::string& gpu) const {
  const Waiver* latest = nullptr;
  for (const Waiver& item : waivers) {
    if (item.scope.covers(name, gpu) && (latest == nullptr || item.expires > latest->expires)) latest = &item;
  }
  return latest;
}

std::vector<std::string> Policy::unmatched(const std::set<std::string>& names, const std::string& gpu) const {
  std::vector<std::string> problems;
  const auto check = [&](const Scope& scope) {
    if (scope.match != "*" && (gpu.empty() || names_gpu(scope.gpus, gpu)) &&
        std::ranges::none_of(names, [&](const std::string& name) { return matches(scope.match, name); })) {
      problems.push_back(
          fmt::format(R"({}: the pattern "{}" matches no benchmark)", scope.place, scope.match));
    }
  };
  for (const Override& item : overrides) check(item.scope);
  std::vector<std::string> other_rows;
  other_rows.reserve(rules.size() + budgets.size() * names.size());
  for (const RatioRule& rule : rules) other_rows.push_back(rule.name);
  for (const CounterBudget& budget : budgets) {
    check(budget.scope);
    for (const std::string& name : names) other_rows.push_back(budget.name_for(name));
  }
  for (const Waiver& item : waivers) {
    if (std::ranges::none_of(other_rows,
                             [&](const std::string& row) { return matches(item.scope.match, row); }))
      check(item.scope);
  }
  for (const RatioRule& rule : rules) {
    for (const std::string& operand : {rule.benchmark, rule.against}) {
      if (!names.contains(operand) && (gpu.empty() || rule.binds_on(gpu))) {
        problems.push_back(
            fmt::format(R"({}: the rule names "{}", which is no benchmark)", rule.place, operand));
      }
    }
  }
  return problems;
}

}  // namespace kg::gate
