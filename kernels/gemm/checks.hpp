// What every variant checks before it launches.
#pragma once

#include "common/alignment.hpp"
#include "gemm/gemm.hpp"

namespace kernels {

// Throws for a shape that the kernels cannot index. Returns whether c has any element.
bool has_work(const GemmShape& shape);

// The same, and throws if the running code lacks the type, or if an integer sum could overflow.
template <class In>
bool has_tensor_core_work(const GemmShape& shape);

template <class In>
bool inputs_are_aligned(const Gemm<In>& problem) {
  return rows_are_aligned(problem.a, problem.shape.k) && rows_are_aligned(problem.b);
}

// A one-dimensional grid with a block for each tile of c, because grid.y counts only to 65,535.
unsigned tiles_of(const GemmShape& shape, std::size_t tile_m, std::size_t tile_n);

}  // namespace kernels

#define KERNELS_FOR_TENSOR_CORE_TYPES(instantiate) \
  instantiate(__half) instantiate(__nv_bfloat16) instantiate(float) instantiate(std::int8_t)
#define KERNELS_FOR_WGMMA_TYPES(instantiate) \
  KERNELS_FOR_TENSOR_CORE_TYPES(instantiate) instantiate(__nv_fp8_e4m3)
