// Reductions over a warp or a block. Their order is fixed, so their results repeat bit for bit.
#pragma once

#include <cmath>

#include "common/index.cuh"

namespace kernels {

struct Sum {
  static constexpr float kIdentity = 0;
  __device__ float operator()(float left, float right) const { return left + right; }
};

struct Max {
  static constexpr float kIdentity = -INFINITY;
  __device__ float operator()(float left, float right) const { return fmaxf(left, right); }
};

// Over each aligned group of `Lanes` lanes. All of them get the result.
template <int Lanes = kWarpSize, class Operation>
__device__ float warp_reduce(float value, Operation operation) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    value = operation(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

// Over a block of whole warps. Every thread gets the result. A kernel may call it once for each Operation:
// a second call would overwrite the warps' results while they are still being read.
template <class Operation>
__device__ float block_reduce(float value, Operation operation) {
  __shared__ float of_warp[kWarpSize];
  value = warp_reduce(value, operation);
  if (lane_index() == 0) of_warp[threadIdx.x / kWarpSize] = value;
  __syncthreads();
  const int warps = blockDim.x / kWarpSize;
  return warp_reduce(lane_index() < warps ? of_warp[lane_index()] : Operation::kIdentity, operation);
}

}  // namespace kernels
