// One program's way through the gate: measure, decide, explain.
#pragma once

#include "measure/experiment.hpp"
#include "plan/interim.hpp"

namespace kg::gate {

// `evidence` has its question and its conditions. Throws Stop if the program crashes or hangs.
Verdict judge_program(Bench& bench, const Subject& subject, const Policy& policy, Evidence evidence,
                      const Interim& interim = nullptr);

}  // namespace kg::gate
