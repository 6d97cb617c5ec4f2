// Finds what a change to baselines/ lets through, and whether it says why.
#pragma once

#include "model/baseline_folder.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// One finding for each loosening, which fails unless the change itself adds the reason.
Verdict review(const BaselineFolder& before, const BaselineFolder& after);

}  // namespace kg::gate
