// Judges runs against a reference: a baseline, or the runs of another build.
#pragma once

#include <set>

#include "judge/reference.hpp"

namespace kg::gate {

Verdict judge(const std::vector<Run>& runs, const Reference& reference, const Policy& policy,
              const Conditions& conditions);

// The benchmarks that one run does not clear.
std::set<std::string> suspects(const Verdict& verdict);
// Those that are still too close to call after several.
std::set<std::string> unsettled(const Verdict& verdict);

// Makes a failing or undecided item pass if the policy waives it, and notes an expired waiver.
void apply_waiver(Item& item, const Policy& policy, const Conditions& conditions);

}  // namespace kg::gate
