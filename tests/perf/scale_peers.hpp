#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace peers {

// Throws kg::Unsupported if the toolkit has no cub::DeviceTransform, as 12.6 does not.
void cub_scale(const float* in, float* out, std::size_t count, cudaStream_t stream);

}  // namespace peers
