// Whether a runner is fit to be timed.
#pragma once

#include "model/suite.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Of the card that benchmarks would use. Throws Stop if there is none.
Verdict examine_runner(const Suite& suite);

}  // namespace kg::gate
