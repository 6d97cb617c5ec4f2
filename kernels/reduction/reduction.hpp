// The sum of an array of floats. Each block sums one piece, and further passes sum the pieces' sums.
// There are no atomics: the order depends on the count alone, so the bits repeat on any card, at any
// alignment.
//
//   tree     an element for each thread, halved step by step in shared memory
//   vectors  many 16-byte loads in flight for each thread, then warp shuffles: bound by memory alone
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace kernels {

enum class SumVariant : std::uint8_t { tree, vectors };

// How many floats `scratch` must hold.
std::size_t sum_scratch_floats(std::size_t count, SumVariant variant = SumVariant::vectors);

// The sum of nothing is 0.
void sum(const float* in, std::size_t count, float* total, float* scratch, cudaStream_t stream,
         SumVariant variant = SumVariant::vectors);

// The most roundings that any one element passes through, which bounds the error.
std::size_t sum_depth(std::size_t count, SumVariant variant = SumVariant::vectors);

}  // namespace kernels
