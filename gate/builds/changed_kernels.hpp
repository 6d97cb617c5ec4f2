// The kernels whose machine code differs from the base's, and those that are new.
#pragma once

#include "builds/step_pairs.hpp"
#include "model/coverage.hpp"

namespace kg::gate {

struct ChangedKernels {
  std::vector<ChangedKernel> kernels;
  std::vector<std::string> unreadable;    // changed files whose machine code is compressed, or only PTX
  std::vector<std::string> with_parents;  // changed files whose kernels the device may launch, unseen
};

// Without the helpers that a test's own source defines, and without CUB's and Thrust's unless they are the
// project's.
ChangedKernels find_changed_kernels(const Workspace& own, StepPairs& steps);

}  // namespace kg::gate
