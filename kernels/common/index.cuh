#pragma once

#include <cstddef>

namespace kernels {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xFFFFFFFF;

// In 64 bits: the product of two 32-bit built-ins wraps at 2^32 threads.
__device__ inline std::size_t global_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

// These two are for one-dimensional blocks.
__device__ inline int lane_index() {
  return threadIdx.x % kWarpSize;
}

// The shuffle shows the compiler that all lanes agree, so it can keep what follows in uniform registers.
__device__ inline int warp_index() {
  return __shfl_sync(kAllLanes, threadIdx.x / kWarpSize, 0);
}

__host__ __device__ constexpr int tiles_for(int count, int per_tile) {
  return (count + per_tile - 1) / per_tile;
}

}  // namespace kernels
