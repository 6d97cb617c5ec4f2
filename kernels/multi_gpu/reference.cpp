#include <algorithm>
#include <utility>

#include "multi_gpu/multi_gpu.hpp"

namespace kernels {

std::vector<float> diffusion_reference(std::vector<float> values, Plate plate, unsigned steps) {
  std::vector<float> next(values.size());
  const auto at = [&](std::size_t row, std::size_t column) { return values[row * plate.columns + column]; };
  const auto before = [](std::size_t i) { return i == 0 ? i : i - 1; };
  for (unsigned step = 0; step < steps; ++step) {
    for (std::size_t row = 0; row < plate.rows; ++row) {
      for (std::size_t column = 0; column < plate.columns; ++column) {
        const float vertical = at(before(row), column) + at(std::min(row + 1, plate.rows - 1), column);
        const float horizontal = at(row, before(column)) + at(row, std::min(column + 1, plate.columns - 1));
        next[row * plate.columns + column] = (vertical + horizontal) / 4;
      }
    }
    std::swap(values, next);
  }
  return values;
}

}  // namespace kernels
