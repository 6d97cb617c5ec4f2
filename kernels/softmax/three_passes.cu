#include "common/launch_shape.hpp"
#include "common/reduce.cuh"
#include "kernelgate/cuda/error.hpp"
#include "softmax/softmax.hpp"

namespace kernels {
namespace {

__global__ void __launch_bounds__(kSoftmaxThreads) normalise_in_three_passes(Softmax problem) {
  const float* in = problem.in + blockIdx.x * problem.columns;
  float* out = problem.out + blockIdx.x * problem.columns;

  float most = Max::kIdentity;
  for (std::size_t i = threadIdx.x; i < problem.columns; i += kSoftmaxThreads) most = fmaxf(most, in[i]);
  most = block_reduce(most, Max{});

  float sum = 0;
  for (std::size_t i = threadIdx.x; i < problem.columns; i += kSoftmaxThreads) sum += expf(in[i] - most);
  const float share = 1 / block_reduce(sum, Sum{});

  for (std::size_t i = threadIdx.x; i < problem.columns; i += kSoftmaxThreads) {
    out[i] = expf(in[i] - most) * share;
  }
}

}  // namespace

void softmax_three_passes(const Softmax& problem, cudaStream_t stream) {
  if (problem.rows == 0 || problem.columns == 0) return;
  normalise_in_three_passes<<<blocks_for(problem.rows, 1), kSoftmaxThreads, 0, stream>>>(problem);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
