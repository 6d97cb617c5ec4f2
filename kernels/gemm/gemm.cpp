#include "gemm/gemm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "common/compiled.hpp"
#include "common/launch_shape.hpp"
#include "gemm/checks.hpp"
#include "kernelgate/cuda/device.hpp"

namespace kernels {

bool has_work(const GemmShape& shape) {
  // Rows and columns are counted in int, with room to run some tiles past the end.
  constexpr std::size_t kLongestSide = std::size_t{1} << 30U;
  if (std::max({shape.m, shape.n, shape.k}) > kLongestSide) {
    throw std::invalid_argument(fmt::format("a product of {} x {} x {} has a side above the limit of {}",
                                            shape.m, shape.n, shape.k, kLongestSide));
  }
  return shape.m != 0 && shape.n != 0;
}

template <class In>
bool has_tensor_core_work(const GemmShape& shape) {
  kg::require(tensor_cores_take<In>(), kNeedsSm80);
  constexpr std::size_t kLongestExactSum = std::numeric_limits<std::int32_t>::max() / (128 * 128);
  if (std::is_integral_v<In> && shape.k > kLongestExactSum) {
    throw std::invalid_argument(fmt::format("a sum of {} INT8 products could overflow INT32; the limit is {}",
                                            shape.k, kLongestExactSum));
  }
  return has_work(shape);
}

unsigned tiles_of(const GemmShape& shape, std::size_t tile_m, std::size_t tile_n) {
  return blocks_for(std::size_t{blocks_for(shape.m, tile_m)} * blocks_for(shape.n, tile_n), 1);
}

template <class In>
bool tensor_cores_take() {
  if (std::is_same_v<In, __nv_fp8_e4m3>) return compiled_with_wgmma();
  return std::is_same_v<In, __half> || std::is_integral_v<In> || compiled_architecture() >= 80;
}

template <class In>
bool wgmma_takes(const Gemm<In>& problem) {
  return inputs_are_aligned(problem) && rows_are_aligned(problem.c, problem.shape.n);
}

void gemm_fp32(const Gemm<float>& problem, cudaStream_t stream) {
  if (!has_work(problem.shape)) return;
  // Register tiles are large. A product that small tiles cover in a few rounds would leave most SMs without
  // one.
  const auto sms = static_cast<unsigned>(kg::device_attribute(cudaDevAttrMultiProcessorCount));
  if (tiles_of(problem.shape, 32, 32) <= 3 * sms) {
    gemm_shared_tiles(problem, stream);
  } else {
    gemm_register_tiles(problem, stream);
  }
}

template <class In>
void gemm_tensor_cores(const Gemm<In>& problem, cudaStream_t stream) {
  if constexpr (!std::is_same_v<In, __nv_fp8_e4m3>) {  // which mma does not take
    if (!compiled_with_wgmma() || !wgmma_takes(problem)) {
      gemm_mma(problem, stream);
      return;
    }
  }
  gemm_wgmma(problem, stream);
}

#define KERNELS_INSTANTIATE(In)                             \
  template bool has_tensor_core_work<In>(const GemmShape&); \
  template bool tensor_cores_take<In>();                    \
  template bool wgmma_takes(const Gemm<In>&);               \
  template void gemm_tensor_cores(const Gemm<In>&, cudaStream_t);
KERNELS_FOR_WGMMA_TYPES(KERNELS_INSTANTIATE)

}  // namespace kernels
