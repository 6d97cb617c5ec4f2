#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace peers {

std::size_t cub_sum_scratch_floats(std::size_t count);
void cub_sum(const float* in, std::size_t count, float* total, float* scratch, cudaStream_t stream);

}  // namespace peers
