// Jacobi iteration on the CPU, in double.
#pragma once

#include <cstddef>
#include <vector>

namespace kernels {

struct JacobiSystem {
  std::vector<double> b;
  std::size_t columns;
  double diagonal;
};

struct JacobiSolution {
  std::vector<double> x;
  std::size_t iterations = 0;
};

// b - Ax for every cell.
std::vector<double> jacobi_residuals(const JacobiSystem& system, const std::vector<double>& x);

// NaN if any value is.
double max_norm(const std::vector<double>& values);

JacobiSolution jacobi_reference(const JacobiSystem& system, std::vector<double> guess, double tolerance,
                                std::size_t max_iterations);

}  // namespace kernels
