#include "jacobi/reference.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kernels {

std::vector<double> jacobi_residuals(const JacobiSystem& system, const std::vector<double>& x) {
  const std::size_t width = system.columns;
  if (width == 0) return {};
  std::vector<double> residuals(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    double residual = system.b[i] - system.diagonal * x[i];
    if (i >= width) residual += x[i - width];
    if (i + width < x.size()) residual += x[i + width];
    if (i % width != 0) residual += x[i - 1];
    if ((i + 1) % width != 0) residual += x[i + 1];
    residuals[i] = residual;
  }
  return residuals;
}

double max_norm(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) {
    if (std::isnan(value)) return value;
    largest = std::max(largest, std::abs(value));
  }
  return largest;
}

JacobiSolution jacobi_reference(const JacobiSystem& system, std::vector<double> guess, double tolerance,
                                std::size_t max_iterations) {
  JacobiSolution solution{.x = std::move(guess)};
  for (; solution.iterations < max_iterations; ++solution.iterations) {
    const std::vector<double> residuals = jacobi_residuals(system, solution.x);
    if (!(max_norm(residuals) > tolerance)) break;
    for (std::size_t i = 0; i < residuals.size(); ++i) solution.x[i] += residuals[i] / system.diagonal;
  }
  return solution;
}

}  // namespace kernels
