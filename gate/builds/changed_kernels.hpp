// The kernels whose machine code differs from the base's, and those that are new.
#pragma once

#include "builds/step_pairs.hpp"
#include "model/coverage.hpp"

namespace kg::gate {

// Without the helpers that a test's own source defines, and without CUB's and Thrust's unless they are the
// project's.
ChangedKernels find_changed_kernels(const Workspace& own, StepPairs& steps);

}  // namespace kg::gate
