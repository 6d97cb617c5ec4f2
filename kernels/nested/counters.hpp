// What the strategies keep in Refinement::counters, and the start that they share.
#pragma once

#include "nested/nested.hpp"

namespace kernels::nested {

// The worklist counts the hot cells of level L in counter L. Child launches use these two.
inline constexpr std::size_t kLaunchesWanted = 0;
inline constexpr std::size_t kFirstLaunchError = 1;

// Checks the arguments, and queues the clearing of the results and the counters.
void begin(const Refinement& refinement, cudaStream_t stream);

}  // namespace kernels::nested
