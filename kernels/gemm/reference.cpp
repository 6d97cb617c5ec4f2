#include <algorithm>
#include <cmath>

#include "gemm/checks.hpp"

namespace kernels {

template <class In>
DotProduct dot_reference(const In* a_row, const In* b_row, std::size_t k) {
  DotProduct sum{};
  for (std::size_t i = 0; i < k; ++i) {
    const double term = double{static_cast<float>(a_row[i])} * static_cast<float>(b_row[i]);
    sum.value += term;
    sum.magnitude += std::abs(term);
  }
  return sum;
}

#define KERNELS_INSTANTIATE(In) template DotProduct dot_reference(const In*, const In*, std::size_t);
KERNELS_FOR_TENSOR_CORE_TYPES(KERNELS_INSTANTIATE)

float scale_reference_of_row(const float* row, std::size_t columns) {
  float most = 0;
  for (std::size_t i = 0; i < columns; ++i) most = std::max(most, std::abs(row[i]));
  return most / 127;
}

std::int8_t quantize_reference(float value, float scale) {
  return scale == 0 ? std::int8_t{0}
                    : static_cast<std::int8_t>(std::clamp(std::nearbyint(value / scale), -127.0F, 127.0F));
}

}  // namespace kernels
