// Judges runs against a baseline, or against the runs of another build.
#pragma once

#include <functional>
#include <set>

#include "model/baseline.hpp"
#include "model/policy.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// What the judge cannot see in the files.
struct Conditions {
  std::string today;
  std::string gpu;                                   // for the policy; without it, the one that the runs name
  std::size_t suite_size = 0;                        // benchmarks in all programs, if there are others
  bool card_has_baselines = false;                   // for other programs
  std::string disturbance;                           // why the runner's times cannot be trusted
  std::function<bool(const std::string&)> selected;  // set if only some benchmarks were asked for
  std::optional<double> tolerance;                   // overrides the policy's
  std::string record_command;     // what accepts the new times; "" while that is being done
  std::string attribute_command;  // what tells the driver's share from the code's
};

Verdict compare(const std::optional<Baseline>& baseline, const std::vector<Run>& runs, const Policy& policy,
                const Conditions& conditions);

// `base[i]` and `changed[i]` ran next to each other on one card.
Verdict compare_paired(const std::vector<Run>& base, const std::vector<Run>& changed, const Policy& policy,
                       const Conditions& conditions);

// The benchmarks that one run does not clear.
std::set<std::string> suspects(const Verdict& verdict);
// Those that are still too close to call after several.
std::set<std::string> unsettled(const Verdict& verdict);

// Makes a failing or undecided item pass if the policy waives it, and notes an expired waiver.
void apply_waiver(Item& item, const Policy& policy, const Conditions& conditions);

}  // namespace kg::gate
