// A baseline that stands in for a base must not make the gate looser.
#pragma once

#include "model/policy.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Leaves undecided each passing time of `stored`, a verdict against a baseline, that pairs could have failed.
void hold_to_paired_tolerance(Verdict& stored, const Policy& policy, const std::string& gpu);

}  // namespace kg::gate
