#include <algorithm>
#include <cmath>

#include "softmax/softmax.hpp"

namespace kernels {

std::vector<double> softmax_reference(std::vector<double> row) {
  if (row.empty()) return row;
  const double most = *std::ranges::max_element(row);
  double sum = 0;
  for (double& value : row) sum += value = std::exp(value - most);
  for (double& value : row) value /= sum;
  return row;
}

double softmax_error_bound(std::size_t columns, double spread) {
  // In units of one rounding. expf is within 2 ULP, and the rounding of its argument grows with the argument.
  constexpr double kExp = 4;
  const double numerator = kExp + spread;
  // A term of the online sum may be rescaled and added to at each of its thread's steps, and is rescaled once
  // more to the row's maximum. The arguments of those rescalings add up to no more than the spread.
  const double steps = std::max(std::ceil(static_cast<double>(columns) / kSoftmaxThreads), 16.0);
  constexpr double kAcrossThreads = 10;
  const double denominator = numerator + (steps + 1) * (kExp + 2) + kAcrossThreads;
  constexpr double kDivision = 2;
  return std::expm1((numerator + denominator + kDivision) * 0x1p-24);
}

}  // namespace kernels
