#include "access/access.hpp"
#include "common/index.cuh"
#include "kernelgate/cuda/error.hpp"

namespace kernels {
namespace {

constexpr unsigned kThreads = 256;

enum class Path { global, constant, texture };

__constant__ float constant_weights[kStencilTaps];

template <Path Through, bool Guarded>
__device__ float weighted_sum(const Stencil& stencil, cudaTextureObject_t texture, std::size_t center) {
  float sum = 0;
#pragma unroll
  for (int k = 0; k < kStencilTaps; ++k) {
    const std::size_t i = center + k - kStencilRadius;  // before the start it wraps, and fails the guard too
    if (Guarded && i >= stencil.count) continue;
    const float value =
        Through == Path::texture ? tex1Dfetch<float>(texture, static_cast<int>(i)) : stencil.in[i];
    sum += (Through == Path::constant ? constant_weights[k] : stencil.weights[k]) * value;
  }
  return sum;
}

template <Path Through>
__global__ void __launch_bounds__(kThreads) apply_stencil(Stencil stencil, cudaTextureObject_t texture) {
  const std::size_t i = global_index();
  if (i >= stencil.count) return;
  const bool near_an_end = i < kStencilRadius || i + kStencilRadius >= stencil.count;
  stencil.out[i] = near_an_end ? weighted_sum<Through, true>(stencil, texture, i)
                               : weighted_sum<Through, false>(stencil, texture, i);
}

template <Path Through>
void launch(const Stencil& stencil, cudaTextureObject_t texture, cudaStream_t stream) {
  if (stencil.count == 0) return;
  apply_stencil<Through><<<blocks_for(stencil.count, kThreads), kThreads, 0, stream>>>(stencil, texture);
  KG_CUDA(cudaGetLastError());
}

}  // namespace

void stencil_global(const Stencil& stencil, cudaStream_t stream) {
  launch<Path::global>(stencil, 0, stream);
}

void stencil_constant(const Stencil& stencil, cudaStream_t stream) {
  KG_CUDA(cudaMemcpyToSymbolAsync(constant_weights, stencil.weights, sizeof constant_weights, 0,
                                  cudaMemcpyDeviceToDevice, stream));
  launch<Path::constant>(stencil, 0, stream);
}

void stencil_texture(const Stencil& stencil, const Texture& input, cudaStream_t stream) {
  launch<Path::texture>(stencil, input.get(), stream);
}

}  // namespace kernels
