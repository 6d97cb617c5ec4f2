// Chains of element-wise steps, as separate kernels and fused into one. Memory bounds both, so the fused
// kernel gains what it saves in traffic.
#pragma once

#include <cstddef>

#include "common/launch_shape.hpp"

namespace kernels {

// These agree bit for bit. Doubling is exact, for subnormals too, so both round the real number 6x once.
// Where 2x overflows, 6x does as well.
void times_two_then_three(const float* in, float* scratch, float* out, std::size_t count,
                          cudaStream_t stream);
void times_six(const float* in, float* out, std::size_t count, cudaStream_t stream);

// Exact in double.
inline double times_six_reference(float value) {
  return 6.0 * value;
}

// out = gelu(in + bias) + residual, on row-major matrices, with one bias for each column.
struct GeluChain {
  const float* in;
  const float* bias;
  const float* residual;
  float* out;
  std::size_t rows;
  std::size_t columns;
};

// Three kernels, with `out` holding the values between them.
void gelu_chain_unfused(const GeluChain& chain, cudaStream_t stream);
void gelu_chain_fused(const GeluChain& chain, cudaStream_t stream);

inline constexpr unsigned kChainThreads = 256;
inline constexpr unsigned kChainColumnsPerThread = 4;
inline constexpr std::size_t kChainColumnsPerBlock = std::size_t{kChainThreads} * kChainColumnsPerThread;

// Rows go in grid.x, because grid.y ends at 65,535.
inline LaunchShape gelu_chain_shape(std::size_t rows, std::size_t columns) {
  return {blocks_for(rows * blocks_for(columns, kChainColumnsPerBlock), 1), kChainThreads};
}

double gelu_chain_reference(float in, float bias, float residual);

// Either path is within kGeluChainError * (|v| + |residual|) of the reference, where v = in + bias. In units
// of float's roundoff, times |v|: 1.13 from rounding v (GELU's steepest slope); 2 from the factor (1 + erf) /
// 2 (erff's 2 ULP, its argument and the sum); 1 from the product; and 1 from the last sum, which also meets
// the residual.
inline constexpr double kGeluChainError = 6 * 0x1p-24;

}  // namespace kernels
