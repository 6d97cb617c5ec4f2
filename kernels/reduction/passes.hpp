#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace kernels {

struct SumPass {
  std::size_t piece;  // elements for each block
  std::size_t depth;  // roundings within a piece
  void (*launch)(const float* in, std::size_t count, float* sums, unsigned pieces, cudaStream_t stream);
};

SumPass tree_pass();
SumPass vectors_pass();

}  // namespace kernels
