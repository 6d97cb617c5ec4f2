#include <algorithm>
#include <cmath>
#include <cstdint>

#include "attention/attention.hpp"
#include "softmax/softmax.hpp"

namespace kernels {
namespace {

// Tensor Cores cut their sums off where other units round, which doubles the error of each step.
constexpr double kSumStep = 0x1p-23;
constexpr double kHalfRounding = 0x1p-11;
constexpr double kHalfSubnormalRounding = 0x1p-25;

// A row takes a million conversions, and the toolkit's host code for one is slow.
double widen(const __half& value) {
  static const std::vector<float> table = [] {
    std::vector<float> floats(std::size_t{1} << 16U);
    for (std::size_t bits = 0; bits < floats.size(); ++bits) {
      floats[bits] = __half2float(__half_raw{static_cast<std::uint16_t>(bits)});
    }
    return floats;
  }();
  return table[static_cast<__half_raw>(value).x];
}

}  // namespace

AttentionRow attention_reference(const Attention& on_host, std::size_t head, std::size_t token) {
  const std::size_t width = on_host.shape.width;
  const std::size_t keys = on_host.shape.causal ? token + 1 : on_host.shape.tokens;
  const std::size_t first = head * on_host.shape.tokens * width;
  const double scale = 1 / std::sqrt(static_cast<double>(width));

  std::vector<double> query(width);
  std::ranges::transform(on_host.q + first + token * width, on_host.q + first + (token + 1) * width,
                         query.begin(), widen);
  std::vector<double> logits(keys);
  double largest_magnitude = 0;
  for (std::size_t key = 0; key < keys; ++key) {
    double logit = 0;
    double magnitude = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const double term = query[i] * widen(on_host.k[first + key * width + i]);
      logit += term;
      magnitude += std::abs(term);
    }
    logits[key] = logit * scale;
    largest_magnitude = std::max(largest_magnitude, magnitude * scale);
  }
  const std::vector<double> weights = softmax_reference(logits);

  // A logit is a sum of `width` terms that is then scaled and shifted. Its error, and the exponential's own,
  // is a relative error of the weight, above and below the fraction bar.
  const double logit_error = (static_cast<double>(width + 4) * largest_magnitude + 2) * kSumStep;
  // The weights are rounded to half. Their sum and the sum of the weighted values each have `keys` terms.
  const double relative =
      std::expm1(2 * logit_error + kHalfRounding + 2 * static_cast<double>(keys) * kSumStep);

  AttentionRow row{std::vector<double>(width), std::vector<double>(width)};
  for (std::size_t key = 0; key < keys; ++key) {
    const double weight_error = weights[key] * relative + kHalfSubnormalRounding;
    for (std::size_t i = 0; i < width; ++i) {
      const double value = widen(on_host.v[first + key * width + i]);
      row.values[i] += weights[key] * value;
      row.bounds[i] += weight_error * std::abs(value);
    }
  }
  for (std::size_t i = 0; i < width; ++i) {
    row.bounds[i] +=
        std::max(kHalfRounding * (std::abs(row.values[i]) + row.bounds[i]), kHalfSubnormalRounding);
  }
  return row;
}

}  // namespace kernels
