// Judges runs against a reference: a baseline, or the runs of another build.
#pragma once

#include <set>

#include "judge/reference.hpp"

namespace kg::gate {

Verdict judge(const std::vector<Run>& runs, const Reference& reference, const Policy& policy,
              const Conditions& conditions);

// The benchmarks whose verdict more runs could change.
std::set<std::string> unsettled(const Verdict& verdict);

}  // namespace kg::gate
