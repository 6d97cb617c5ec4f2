// The gate on what kernels need of an SM. It reads the compiler's output, so it needs no GPU.
#pragma once

#include <string>
#include <vector>

#include "model/resources.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Gives each kernel of one architecture a name of its own. Kernels that share a symbol and need the same
// count once: they are one template, used in several files.
KernelResources name_kernels(const std::vector<CompiledKernel>& kernels);

// The warps of this kernel that one SM holds. 0 if it cannot launch.
int resident_warps(const Resources& resources, const std::string& architecture);

// A new or larger spill, or a lost step of occupancy; none if there is neither.
Reasons resource_regression(const Resources& before, const Resources& after);

// The baseline with today's kernels, and a history that says what needs more or is gone.
ResourceBaseline accept_resources(ResourceBaseline baseline, const KernelResources& kernels,
                                  const std::string& date, const std::string& reason);

// One finding for each kernel that changed. Regressions fail if `blocking`; a kernel that cannot launch
// always does.
Verdict compare_resources(const KernelResources& before, const KernelResources& after,
                          const std::string& architecture, bool blocking);

}  // namespace kg::gate
