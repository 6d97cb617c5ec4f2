// Judges a program against its card's baseline.
#pragma once

#include "measure/bench.hpp"

namespace kg::gate {

// Cards of one model differ by a few percent. So on another card than the baseline's, a slowdown of less than
// twice the allowance is paired with the baseline's commit before the change is blamed.
Verdict judge_against_baseline(Bench& bench, const Part& part, const Conditions& conditions);

}  // namespace kg::gate
