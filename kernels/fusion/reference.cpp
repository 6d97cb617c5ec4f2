#include <cmath>
#include <numbers>

#include "fusion/fusion.hpp"

namespace kernels {

double gelu_chain_reference(float in, float bias, float residual) {
  const double value = static_cast<double>(in) + bias;
  return 0.5 * value * std::erfc(-value / std::numbers::sqrt2) + residual;
}

}  // namespace kernels
