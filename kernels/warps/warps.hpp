// What happens inside a warp: branches, exchanges between lanes, and registers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/launch_shape.hpp"

namespace kernels {

// A soft staircase: the sum of sigmoid(x - step) over the steps -3.5, -2.5, ... 3.5. A sigmoid that does not
// overflow has one formula for each sign.
//   divergent    branches on the sign, so a warp with both signs runs both formulas
//   branch-free  takes the magnitude, and selects only the numerator
inline constexpr int kStaircaseSteps = 8;
void staircase_divergent(const float* in, float* out, std::size_t count, cudaStream_t stream);
void staircase_branch_free(const float* in, float* out, std::size_t count, cudaStream_t stream);
double staircase_reference(float value);
// Absolute. A sigmoid is at most 1 and within 7 roundoffs (expf's 2 ULP, and three roundings); the sum adds
// one for each step.
inline constexpr double kStaircaseError = kStaircaseSteps * (7 + kStaircaseSteps) * 0x1p-24;

// scores[p] = table[pairs[2p]] . table[pairs[2p + 1]]. In both versions a warp takes a pair, and they differ
// only in how its 32 partial sums meet.
struct EmbeddingPairs {
  const float* table;
  const std::uint32_t* pairs;
  float* scores;
  std::size_t count;
  unsigned width;
};
void dot_products_shared(const EmbeddingPairs& batch, cudaStream_t stream);
void dot_products_shuffled(const EmbeddingPairs& batch, cudaStream_t stream);

// Stirs kStirredWords words of state for each element, all in registers.
//   roomy   the compiler takes the registers that it wants, and fewer warps are resident
//   capped  __launch_bounds__ demands four blocks on an SM, which leaves 64 registers: more warps, and spills
inline constexpr unsigned kStirredWords = 72;
inline constexpr std::uint32_t kStirFactor = 747'796'405;
void stir_roomy(const std::uint32_t* in, std::uint32_t* out, std::size_t count, unsigned rounds,
                cudaStream_t stream);
void stir_capped(const std::uint32_t* in, std::uint32_t* out, std::size_t count, unsigned rounds,
                 cudaStream_t stream);
std::uint32_t stir_reference(std::uint32_t seed, unsigned rounds);

}  // namespace kernels
