#include "baselines/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/gpus.hpp"

namespace kg::gate {
namespace {

constexpr const char* kCorrectIt = "Correct the policy.";

void audit_gpus(const std::vector<std::string>& patterns, const std::string& place,
                const std::set<std::string>& known, Verdict& verdict) {
  if (patterns.empty()) {
    verdict.add_finding(Effect::invalid,
                        place + R"(: it has an empty "gpus", so it binds nowhere; "*" names all)",
                        kCorrectIt);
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
    verdict.add_finding(
        may_exist ? Effect::pass : Effect::invalid,
        fmt::format(R"({}: "gpus" holds "{}", which is no preset and has no baselines; those are {}{})",
                    place, pattern, join({known.begin(), known.end()}),
                    known.contains(key) ? fmt::format(R"(. Write "{}")", key) : ""),
        may_exist ? "" : kCorrectIt);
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
      verdict.add_finding(Effect::invalid, problem, kCorrectIt);
    } else {
      verdict.add_finding(Effect::pass,
                          fmt::format("{} that is known so far; {} names its benchmarks only by running",
                                      problem, join(unknown, " and ")));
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
      verdict.add_finding(
          Effect::fail,
          fmt::format("{} is missing: {} is its baseline, but the build has no such program.", program, file),
          "Restore the program, or delete its baseline and record the reason in the policy.");
    }
    if (const std::string gpu = gpu_key(baseline.environment); !gpu.empty() && gpu != gpu_of(path)) {
      verdict.add_finding(
          Effect::invalid,
          fmt::format("{}: no runner reads it, because its GPU's baselines are in the folder {}", file, gpu),
          "Move the file.");
    }
  }
  audit_names(folder, listings, verdict);
  audit_policy(folder, verdict);
  return verdict;
}

}  // namespace kg::gate
