#include <cfloat>

#include "common/launch_shape.hpp"
#include "common/reduce.cuh"
#include "kernelgate/cuda/error.hpp"
#include "softmax/softmax.hpp"

namespace kernels {
namespace {

// Elements that a thread loads together, and that share one rescaling.
constexpr int kBatch = 8;

__device__ void load_batch(float (&batch)[kBatch], const float* row, std::size_t first, std::size_t columns) {
#pragma unroll
  for (int i = 0; i < kBatch; ++i) {
    const std::size_t column = first + i * kSoftmaxThreads;
    batch[i] = column < columns ? row[column] : -INFINITY;
  }
}

__global__ void __launch_bounds__(kSoftmaxThreads) normalise_online(Softmax problem) {
  const float* in = problem.in + blockIdx.x * problem.columns;
  float* out = problem.out + blockIdx.x * problem.columns;
  float batch[kBatch];

  // Finite, so that a thread that has seen only masked elements never takes infinity from infinity.
  float own_most = -FLT_MAX;
  float sum = 0;
  for (std::size_t first = threadIdx.x; first < problem.columns; first += kBatch * kSoftmaxThreads) {
    load_batch(batch, in, first, problem.columns);
    const float before = own_most;
    for (const float value : batch) own_most = fmaxf(own_most, value);
    sum *= expf(before - own_most);
    for (const float value : batch) sum += expf(value - own_most);
  }
  const float most = block_reduce(own_most, Max{});
  const float share = 1 / block_reduce(sum * expf(own_most - most), Sum{});

  for (std::size_t first = threadIdx.x; first < problem.columns; first += kBatch * kSoftmaxThreads) {
    load_batch(batch, in, first, problem.columns);
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      const std::size_t column = first + i * kSoftmaxThreads;
      if (column < problem.columns) out[column] = expf(batch[i] - most) * share;
    }
  }
}

}  // namespace

void softmax_online(const Softmax& problem, cudaStream_t stream) {
  if (problem.rows == 0 || problem.columns == 0) return;
  normalise_online<<<blocks_for(problem.rows, 1), kSoftmaxThreads, 0, stream>>>(problem);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
