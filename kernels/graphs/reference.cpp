#include <algorithm>
#include <cmath>
#include <span>

#include "graphs/graphs.hpp"

namespace kernels {

std::vector<float> midrange_filter_reference(std::vector<float> values, unsigned passes, float gain) {
  constexpr std::size_t kRadius = MidrangeFilter::kRadius;
  std::vector<float> amplified(values.size());
  for (unsigned pass = 0; pass < passes; ++pass) {
    std::ranges::transform(values, amplified.begin(), [gain](float value) { return gain * value; });
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t first = i - std::min(i, kRadius);
      const std::size_t end = std::min(i + kRadius + 1, values.size());
      const auto [lowest, highest] = std::ranges::minmax(std::span{amplified}.subspan(first, end - first));
      values[i] = (highest + lowest) / 2;
    }
  }
  return values;
}

float peak_reference(const std::vector<float>& values) {
  float peak = 0;
  for (const float value : values) peak = std::max(peak, std::abs(value));
  return peak;
}

std::vector<float> clip_reference(std::vector<float> values, float limit) {
  const float peak = peak_reference(values);
  if (peak <= limit) return values;
  for (float& value : values) value *= limit / peak;
  return values;
}

}  // namespace kernels
