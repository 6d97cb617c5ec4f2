#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace kg::detail {

// Reads `count` zeroed words to push everything else out of L2. Writing would leave dirty lines, and the
// timed kernel would pay to evict them.
void evict_l2(uint4* zeros, std::size_t count, cudaStream_t stream);

}  // namespace kg::detail
