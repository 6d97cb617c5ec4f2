#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "warps/warps.hpp"

namespace kernels {

double staircase_reference(float value) {
  double sum = 0;
  for (int step = 0; step < kStaircaseSteps; ++step) {
    sum += 1 / (1 + std::exp(step - 0.5 * (kStaircaseSteps - 1) - value));
  }
  return sum;
}

std::uint32_t stir_reference(std::uint32_t seed, unsigned rounds) {
  std::array<std::uint32_t, kStirredWords> words{};
  std::iota(words.begin(), words.end(), seed);
  for (unsigned round = 0; round < rounds; ++round) {
    for (std::size_t k = 0; k < words.size(); ++k) {
      words[k] = words[k] * kStirFactor + words[(k + 1) % words.size()];
    }
  }
  return std::reduce(words.begin(), words.end(), 0U, std::bit_xor{});
}

}  // namespace kernels
