#pragma once

#include <cstddef>

namespace kernels {

// In 64 bits: the product of two 32-bit built-ins wraps at 2^32 threads.
__device__ inline std::size_t global_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace kernels
