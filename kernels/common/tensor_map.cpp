#include "common/tensor_map.hpp"

#include <fmt/format.h>

#include <array>

#include "kernelgate/cuda/device.hpp"

namespace kernels {
namespace {

template <class T>
CUtensorMap encode(CUtensorMapDataType type, const T* data, const Planes& planes, unsigned box_rows) {
  static const auto driver_encode =
      reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(kg::driver_function("cuTensorMapEncodeTiled"));
  const std::array<cuuint64_t, 3> sizes{planes.columns, planes.rows, planes.count};
  const std::array<cuuint64_t, 2> strides{planes.columns * sizeof(T),
                                          planes.rows * planes.columns * sizeof(T)};
  const std::array<cuuint32_t, 3> box{kPanelBytes / sizeof(T), box_rows, 1};
  const std::array<cuuint32_t, 3> steps{1, 1, 1};
  CUtensorMap map{};
  const CUresult result =
      driver_encode(&map, type, sizes.size(), const_cast<T*>(data), sizes.data(), strides.data(), box.data(),
                    steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                    CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) {
    throw kg::CudaError{
        cudaErrorInvalidValue,
        fmt::format("cuTensorMapEncodeTiled refused {} x {} x {} elements, with driver error {}",
                    planes.count, planes.rows, planes.columns, static_cast<int>(result))};
  }
  return map;
}

}  // namespace

CUtensorMap tensor_map(const float* data, const Planes& planes, unsigned box_rows) {
  return encode(CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, data, planes, box_rows);
}

CUtensorMap tensor_map(float* data, const Planes& planes, unsigned box_rows) {
  return encode(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, data, planes, box_rows);
}

CUtensorMap tensor_map(const __half* data, const Planes& planes, unsigned box_rows) {
  return encode(CU_TENSOR_MAP_DATA_TYPE_FLOAT16, data, planes, box_rows);
}

CUtensorMap tensor_map(const __nv_bfloat16* data, const Planes& planes, unsigned box_rows) {
  return encode(CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, data, planes, box_rows);
}

CUtensorMap tensor_map(const __nv_fp8_e4m3* data, const Planes& planes, unsigned box_rows) {
  return encode(CU_TENSOR_MAP_DATA_TYPE_UINT8, data, planes, box_rows);
}

CUtensorMap tensor_map(const std::int8_t* data, const Planes& planes, unsigned box_rows) {
  return encode(CU_TENSOR_MAP_DATA_TYPE_UINT8, data, planes, box_rows);
}

CUtensorMap tensor_map(const std::int32_t* data, const Planes& planes, unsigned box_rows) {
  return encode(CU_TENSOR_MAP_DATA_TYPE_INT32, data, planes, box_rows);
}

}  // namespace kernels
