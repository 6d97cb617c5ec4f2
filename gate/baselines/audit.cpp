#include "baselines/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/gpus.hpp"

namespace kg::gate {
namespace {

void audit_gpus(const std::vector<std::string>& patterns, const std::string& place,
                const std::set<std::string>& known, Verdict& verdict) {
  if (patterns.empty()) {
    verdict.add_finding(Effect::invalid, {Why::empty_gpus, place}, Why::correct_the_policy);
  }
  for (const std::string& pattern : patterns) {
    if (std::ranges::any_of(known, [&](const std::string& gpu) { return is_name_of_gpu(pattern, gpu); }))
      continue;
    const std::string key = gpu_key({{"gpu_name", pattern}});
    // A card without a preset or baselines is known by its whole name, which starts with its make.
    const auto starts_it = [&](const char* make) { return pattern.starts_with(make); };
    const bool may_exist =
        find_gpu_model(key) == nullptr &&
        std::ranges::any_of(std::array{"nvidia-", "tesla-", "quadro-", "geforce-", "grid-", "*"}, starts_it);
    const std::vector<std::string> names{known.begin(), known.end()};
    if (!may_exist) verdict.add_step(Effect::invalid, Why::correct_the_policy);
    verdict.add_finding(may_exist ? Effect::pass : Effect::invalid,
                        known.contains(key) ? Reason{Why::misspelt_gpu, place, pattern, names, key}
                                            : Reason{Why::unknown_gpu, place, pattern, names});
  }
}

void audit_policy(const BaselineFolder& folder, Verdict& verdict) {
  std::set<std::string> gpus;
  for (const GpuModel& model : gpu_models()) gpus.emplace(model.key);
  for (const auto& [path, baseline] : folder.baselines) gpus.insert(gpu_of(path));
  const Policy& policy = folder.policy;
  for (const Override& item : policy.overrides) audit_gpus(item.scope.gpus, item.scope.place, gpus, verdict);
  for (const CounterBudget& item : policy.budgets)
    audit_gpus(item.scope.gpus, item.scope.place, gpus, verdict);
  for (const Waiver& item : policy.waivers) audit_gpus(item.scope.gpus, item.scope.place, gpus, verdict);
  for (const RatioRule& rule : policy.rules) audit_gpus(rule.gpus, rule.place, gpus, verdict);
}

// A program that cannot list its names has them from a baseline or from having just run.
void audit_names(const BaselineFolder& folder, const Listings& listings, Verdict& verdict) {
  std::set<std::string> names;
  std::set<std::string> recorded;
  for (const auto& [path, baseline] : folder.baselines) {
    for (const auto& [name, entry] : baseline.benchmarks) names.insert(name);
    recorded.insert(program_of(path));
  }
  std::vector<std::string> unknown;
  std::string only_gpu;  // what ran on one card says nothing of another's benchmarks
  for (const auto& [program, listing] : listings) {
    if (listing) names.insert(listing->names.begin(), listing->names.end());
    if (recorded.contains(program)) continue;
    if (!listing) unknown.push_back(program);
    if (listing && !listing->ran_on.empty()) only_gpu = listing->ran_on;
  }
  for (const std::string& problem : folder.policy.unmatched(names, only_gpu)) {
    if (unknown.empty()) {
      verdict.add_finding(Effect::invalid, {Why::quotation, problem}, Why::correct_the_policy);
    } else {
      verdict.add_finding(Effect::pass, {Why::unmatched_so_far, problem, join(unknown, " and ")});
    }
  }
}

}  // namespace

Verdict audit(const BaselineFolder& folder, const Listings& listings, const std::string& place) {
  Verdict verdict;
  for (const auto& [path, baseline] : folder.baselines) {
    const std::string program = program_of(path);
    const std::string file = join({place, path}, "/");
    if (!listings.contains(program)) {
      verdict.add_finding(Effect::fail, {Why::program_of_baseline_missing, program, file},
                          Why::restore_the_program);
    }
    if (const std::string gpu = gpu_key(baseline.environment); !gpu.empty() && gpu != gpu_of(path)) {
      verdict.add_finding(Effect::invalid, {Why::baseline_in_wrong_folder, file, gpu}, Why::move_the_file);
    }
  }
  audit_names(folder, listings, verdict);
  audit_policy(folder, verdict);
  return verdict;
}

}  // namespace kg::gate
