#include "judge/resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "model/gpus.hpp"

namespace kg::gate {

namespace {

std::vector<std::string> describe_changes(const Resources& before, const Resources& after) {
  std::vector<std::string> changes;
  for (const auto& [what, member] : {std::pair{"registers", &Resources::registers},
                                     {"spill bytes", &Resources::spill_bytes},
                                     {"stack bytes", &Resources::stack_bytes},
                                     {"shared bytes", &Resources::shared_bytes},
                                     {"threads", &Resources::threads},
                                     {"resident warps", &Resources::resident_warps}}) {
    if (before.*member != after.*member) {
      changes.push_back(fmt::format("{} {} -> {}", what, before.*member, after.*member));
    }
  }
  return changes;
}

bool may_lose_occupancy(const Resources& before, const Resources& after) {
  return after.registers > before.registers || after.shared_bytes > before.shared_bytes ||
         after.threads != before.threads;
}

}  // namespace

KernelResources name_kernels(const std::vector<CompiledKernel>& kernels) {
  KernelResources named;
  std::map<std::string, std::vector<Resources>> by_symbol;
  std::map<std::string, std::size_t> counts;
  for (const CompiledKernel& kernel : kernels) {
    std::vector<Resources>& earlier = by_symbol[kernel.symbol];
    if (std::ranges::count(earlier, kernel.resources) != 0) continue;
    earlier.push_back(kernel.resources);
    named[numbered(kernel.name, ++counts[kernel.name])] = kernel.resources;
  }
  return named;
}

int resident_warps(const Resources& resources, const std::string& architecture) {
  const BlockLimits limits = blocks_that_fit(resources.registers, resources.shared_bytes, resources.threads,
                                             capability_of(architecture));
  return (std::max(resources.threads, 1) + 31) / 32 * limits.least();
}

Reasons resource_regression(const Resources& before, const Resources& after) {
  Reasons regressions;
  if (after.spill_bytes > before.spill_bytes)
    regressions.emplace_back(before.spill_bytes == 0 ? Why::now_spills : Why::spills_more);
  if (after.resident_warps < before.resident_warps) regressions.emplace_back(Why::lost_occupancy);
  return regressions.empty()
             ? Reasons{}
             : Reasons{{Why::resource_regression, regressions, describe_changes(before, after)}};
}

ResourceBaseline accept_resources(ResourceBaseline baseline, const KernelResources& kernels,
                                  const std::string& date, const std::string& reason) {
  ResourceChange change{.date = date, .reason = reason.empty() ? "no longer built" : reason};
  for (const auto& [name, before] : baseline.kernels) {
    if (!kernels.contains(name)) {
      change.removed.push_back(name);
    } else if (!resource_regression(before, kernels.at(name)).empty()) {
      change.kernels.push_back(name);
    }
  }
  if (!change.kernels.empty() || !change.removed.empty()) baseline.history.push_back(change);
  baseline.kernels = kernels;
  return baseline;
}

Verdict compare_resources(const KernelResources& before, const KernelResources& after,
                          const std::string& architecture, bool blocking) {
  Verdict verdict;
  const auto report = [&](Effect effect, const std::string& kernel, const Reason& what) {
    verdict.add_finding(effect, {Why::kernel_on_architecture, kernel, architecture, Reasons{what}});
  };
  for (const auto& [name, now] : after) {
    const auto old = before.find(name);
    if (now.resident_warps == 0) {
      report(Effect::fail, name, {Why::block_does_not_fit, now.threads, now.registers, now.shared_bytes});
    } else if (old == before.end()) {
      // Otherwise deleting or renaming a kernel's entry would hide its spill.
      if (!before.empty()) {
        report(blocking && now.spill_bytes != 0 ? Effect::fail : Effect::pass, name,
               {Why::new_kernel, now.registers, now.spill_bytes});
      }
    } else if (const Reasons regression = resource_regression(old->second, now); !regression.empty()) {
      report(blocking ? Effect::fail : Effect::pass, name, regression.front());
    } else if (!has_known_limits(capability_of(architecture)) && may_lose_occupancy(old->second, now)) {
      report(blocking ? Effect::undecided : Effect::pass, name,
             {Why::may_have_lost_occupancy, describe_changes(old->second, now)});
    } else if (old->second != now) {
      report(Effect::pass, name, {Why::list, describe_changes(old->second, now)});
    }
  }
  for (const auto& [name, old] : before) {
    if (!after.contains(name)) report(Effect::pass, name, Why::no_longer_built);
  }
  return verdict;
}

}  // namespace kg::gate
