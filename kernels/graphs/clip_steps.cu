#include <algorithm>

#include "common/index.cuh"
#include "common/reduce.cuh"
#include "graphs/steps.hpp"

namespace kernels::graph_steps {
namespace {

// Each warp ends with an atomic on one address, so more blocks would only queue there.
constexpr unsigned kMostPeakBlocks = 256;

__global__ void __launch_bounds__(kThreads) peak_kernel(Clip clip) {
  float peak = 0;
  const std::size_t stride = std::size_t{gridDim.x} * kThreads;
  for (std::size_t i = global_index(); i < clip.n; i += stride) {
    peak = fmaxf(peak, fabsf(clip.data[i]));
  }
  peak = warp_reduce(peak, Max{});
  // Floats without a sign are ordered like their bits.
  if (threadIdx.x % 32 == 0) atomicMax(reinterpret_cast<unsigned*>(clip.peak), __float_as_uint(peak));
}

__global__ void __launch_bounds__(1) decide_kernel(Clip clip, cudaGraphConditionalHandle above_limit) {
  cudaGraphSetConditional(above_limit, *clip.peak > clip.limit ? 1 : 0);
}

__global__ void __launch_bounds__(kThreads) rescale_kernel(Clip clip) {
  const std::size_t i = global_index();
  if (i < clip.n) clip.data[i] *= clip.limit / *clip.peak;
}

}  // namespace

void find_peak(const Clip& clip, cudaStream_t stream) {
  KG_CUDA(cudaMemsetAsync(clip.peak, 0, sizeof(float), stream));
  peak_kernel<<<std::min(grid_of(clip.n), kMostPeakBlocks), kThreads, 0, stream>>>(clip);
  KG_CUDA(cudaGetLastError());
}

void decide(const Clip& clip, cudaGraphConditionalHandle above_limit, cudaStream_t stream) {
  decide_kernel<<<1, 1, 0, stream>>>(clip, above_limit);
  KG_CUDA(cudaGetLastError());
}

void rescale(const Clip& clip, cudaStream_t stream) {
  rescale_kernel<<<grid_of(clip.n), kThreads, 0, stream>>>(clip);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels::graph_steps
