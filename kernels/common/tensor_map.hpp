// Describes arrays to Hopper's copy engine (TMA).
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstddef>
#include <cstdint>

namespace kernels {

// The width of every box, and of the swizzle that it gets in shared memory.
inline constexpr int kPanelBytes = 128;

struct Planes {
  std::size_t count;
  std::size_t rows;
  std::size_t columns;
};

// A float that is only read is rounded to TF32 as it is loaded.
CUtensorMap tensor_map(const float* data, const Planes& planes, unsigned box_rows);
CUtensorMap tensor_map(float* data, const Planes& planes, unsigned box_rows);
CUtensorMap tensor_map(const __half* data, const Planes& planes, unsigned box_rows);
CUtensorMap tensor_map(const __nv_bfloat16* data, const Planes& planes, unsigned box_rows);
CUtensorMap tensor_map(const __nv_fp8_e4m3* data, const Planes& planes, unsigned box_rows);
CUtensorMap tensor_map(const std::int8_t* data, const Planes& planes, unsigned box_rows);
CUtensorMap tensor_map(const std::int32_t* data, const Planes& planes, unsigned box_rows);

}  // namespace kernels
