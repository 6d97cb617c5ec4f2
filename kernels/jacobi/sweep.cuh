// The sweep that all strategies share.
#pragma once

#include "jacobi/launches.hpp"
#include "kernelgate/cuda/error.hpp"

namespace kernels {

// Non-negative floats order as their bits do, and a NaN's bits are above all of them: an integer maximum
// propagates NaN, which fmaxf would drop.
__device__ inline unsigned magnitude_bits(float value) {
  return __float_as_uint(value) & 0x7FFFFFFFU;
}

// Updates kJacobiRowsPerThread cells of one column, and returns the bits of their largest residual.
// The intrinsics fix the rounding, whichever kernel this is inlined into.
__device__ inline unsigned update_cells(const JacobiProblem& problem, const float* from, float* to,
                                        std::size_t first_row, std::size_t column) {
  const std::size_t width = problem.columns;
  const std::size_t first = first_row * width + column;
  float center[kJacobiRowsPerThread + 2];
  float sides[kJacobiRowsPerThread];
  float b[kJacobiRowsPerThread];
  center[0] = first_row > 0 ? from[first - width] : 0.0F;
#pragma unroll
  for (unsigned k = 0; k <= kJacobiRowsPerThread; ++k) {
    center[k + 1] = first_row + k < problem.rows ? from[first + k * width] : 0.0F;
  }
#pragma unroll
  for (unsigned k = 0; k < kJacobiRowsPerThread; ++k) {
    const bool inside = first_row + k < problem.rows;
    const std::size_t i = first + k * width;
    sides[k] = __fadd_rn(inside && column > 0 ? from[i - 1] : 0.0F,
                         inside && column + 1 < width ? from[i + 1] : 0.0F);
    b[k] = inside ? problem.b[i] : 0.0F;
  }
  unsigned largest = 0;
#pragma unroll
  for (unsigned k = 0; k < kJacobiRowsPerThread; ++k) {
    if (first_row + k >= problem.rows) continue;
    const float total = __fadd_rn(b[k], __fadd_rn(sides[k], __fadd_rn(center[k], center[k + 2])));
    largest = max(largest, magnitude_bits(__fmaf_rn(-problem.diagonal, center[k + 1], total)));
    to[first + k * width] = __fdiv_rn(total, problem.diagonal);
  }
  return largest;
}

// The block's maximum, in its first thread.
__device__ inline unsigned block_maximum(unsigned value) {
  constexpr unsigned kWarps = kJacobiThreads / 32;
  __shared__ unsigned of_warp[kWarps];
  for (int distance = 16; distance > 0; distance /= 2) {
    value = max(value, __shfl_xor_sync(~0U, value, distance));
  }
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (unsigned warp = 1; warp < kWarps; ++warp) value = max(value, of_warp[warp]);
  }
  return value;
}

// Sweep k finds the residual of iterate k and writes iterate k + 1; even iterates are in x, odd ones in
// scratch. The last block to finish decides whether to stop. Returns true in the one thread that decided.
__device__ inline bool sweep(const JacobiProblem& problem, JacobiState* state) {
  volatile JacobiState& shared_state = *state;
  const unsigned iteration = shared_state.iterations;
  const float* from = iteration % 2 == 0 ? problem.x : problem.scratch;
  float* to = iteration % 2 == 0 ? problem.scratch : problem.x;

  // jacobi_shape has checked that the count of tiles fits.
  const auto across = static_cast<unsigned>((problem.columns + kJacobiTileColumns - 1) / kJacobiTileColumns);
  const auto down = static_cast<unsigned>((problem.rows + kJacobiTileRows - 1) / kJacobiTileRows);
  unsigned largest = 0;
  for (unsigned tile = blockIdx.x; tile < across * down; tile += gridDim.x) {
    const std::size_t row = std::size_t{tile / across} * kJacobiTileRows +
                            threadIdx.x / kJacobiTileColumns * kJacobiRowsPerThread;
    const std::size_t column =
        std::size_t{tile % across} * kJacobiTileColumns + threadIdx.x % kJacobiTileColumns;
    if (row < problem.rows && column < problem.columns) {
      largest = max(largest, update_cells(problem, from, to, row, column));
    }
  }

  largest = block_maximum(largest);
  if (threadIdx.x != 0) return false;
  atomicMax(&state->largest_residual_bits, largest);
  __threadfence();
  if (atomicInc(&state->blocks_done, gridDim.x - 1) != gridDim.x - 1) return false;

  __threadfence();
  const float residual = __uint_as_float(atomicExch(&state->largest_residual_bits, 0U));
  const bool go_on = residual > problem.tolerance && iteration < problem.max_iterations;
  shared_state.residual = residual;
  shared_state.stop = go_on ? 0 : 1;
  if (go_on) shared_state.iterations = iteration + 1;
  return true;
}

}  // namespace kernels
