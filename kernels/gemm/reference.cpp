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
KERNELS_FOR_WGMMA_TYPES(KERNELS_INSTANTIATE)

// An instruction lines up 32 products and the sum so far by their largest exponent, and cuts each off 13 bits
// below that. It cuts its result off too.
double fp8_error_bound(const __nv_fp8_e4m3* a_row, const __nv_fp8_e4m3* b_row, std::size_t k) {
  constexpr std::size_t kTerms = 32;
  constexpr double kStep = 0x1p-13;
  // A subnormal factor counts with the exponent of the least normal one.
  const auto size = [](double factor) { return std::max(std::abs(factor), 0x1p-6); };
  double sum = 0;
  double bound = 0;
  for (std::size_t first = 0; first < k; first += kTerms) {
    double largest = std::abs(sum) + bound;
    for (std::size_t i = first; i < std::min(first + kTerms, k); ++i) {
      const double left = static_cast<float>(a_row[i]);
      const double right = static_cast<float>(b_row[i]);
      sum += left * right;
      largest = std::max(largest, size(left) * size(right));
    }
    bound += (kTerms + 1) * kStep * largest;
    bound += kStep * (std::abs(sum) + bound);
  }
  return bound;
}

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
