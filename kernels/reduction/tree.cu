#include "common/index.cuh"
#include "kernelgate/cuda/error.hpp"
#include "reduction/passes.hpp"

namespace kernels {
namespace {

constexpr unsigned kLevels = 8;
constexpr unsigned kThreads = 1U << kLevels;

__global__ void __launch_bounds__(kThreads) sum_by_tree(const float* in, std::size_t count, float* sums) {
  __shared__ float partial[kThreads];
  partial[threadIdx.x] = global_index() < count ? in[global_index()] : 0;
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

void launch(const float* in, std::size_t count, float* sums, unsigned pieces, cudaStream_t stream) {
  sum_by_tree<<<pieces, kThreads, 0, stream>>>(in, count, sums);
  KG_CUDA(cudaGetLastError());
}

}  // namespace

SumPass tree_pass() {
  return {kThreads, kLevels, launch};
}

}  // namespace kernels
