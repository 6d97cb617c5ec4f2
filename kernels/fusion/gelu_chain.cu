#include "fusion/fusion.hpp"
#include "kernelgate/cuda/error.hpp"

namespace kernels {
namespace {

__device__ float gelu(float value) {
  constexpr float kInverseSqrt2 = 0.70710678118654752F;
  return 0.5F * value * (1.0F + erff(value * kInverseSqrt2));
}

// Runs the chosen steps of the chain. Each thread loads all its values before it computes, to hide their
// latency.
template <bool Bias, bool Gelu, bool Residual>
__global__ void __launch_bounds__(kChainThreads) chain_steps(GeluChain chain, unsigned blocks_per_row) {
  const std::size_t row_start = blockIdx.x / blocks_per_row * chain.columns;
  const std::size_t first_column = blockIdx.x % blocks_per_row * kChainColumnsPerBlock + threadIdx.x;
  const float* source = Bias ? chain.in : chain.out;
  float values[kChainColumnsPerThread] = {};
  float residuals[kChainColumnsPerThread] = {};
#pragma unroll
  for (unsigned k = 0; k < kChainColumnsPerThread; ++k) {
    const std::size_t column = first_column + k * kChainThreads;
    if (column >= chain.columns) continue;
    values[k] = source[row_start + column];
    if (Bias) values[k] += chain.bias[column];
    if (Residual) residuals[k] = chain.residual[row_start + column];
  }
#pragma unroll
  for (unsigned k = 0; k < kChainColumnsPerThread; ++k) {
    const std::size_t column = first_column + k * kChainThreads;
    const float activated = Gelu ? gelu(values[k]) : values[k];
    if (column < chain.columns) {
      chain.out[row_start + column] = Residual ? activated + residuals[k] : activated;
    }
  }
}

template <bool Bias, bool Gelu, bool Residual>
void launch_steps(const GeluChain& chain, cudaStream_t stream) {
  if (chain.rows == 0 || chain.columns == 0) return;
  const LaunchShape shape = gelu_chain_shape(chain.rows, chain.columns);
  chain_steps<Bias, Gelu, Residual>
      <<<shape.grid, shape.block, 0, stream>>>(chain, blocks_for(chain.columns, kChainColumnsPerBlock));
  KG_CUDA(cudaGetLastError());
}

}  // namespace

void gelu_chain_unfused(const GeluChain& chain, cudaStream_t stream) {
  launch_steps<true, false, false>(chain, stream);
  launch_steps<false, true, false>(chain, stream);
  launch_steps<false, false, true>(chain, stream);
}

void gelu_chain_fused(const GeluChain& chain, cudaStream_t stream) {
  launch_steps<true, true, true>(chain, stream);
}

}  // namespace kernels
