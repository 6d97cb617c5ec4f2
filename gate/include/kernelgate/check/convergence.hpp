#pragma once

#include <cstddef>

#include "kernelgate/check/check.hpp"

namespace kg {

struct SolverOutcome {
  std::size_t iterations;
  double reported_residual;
  double true_residual;  // recomputed from the solution, on the CPU, in double
};

struct ConvergenceLimits {
  std::size_t min_iterations;
  std::size_t max_iterations;
  double tolerance;
  double residual_error;  // how far rounding may take the reported residual from the true one
};

// The count is within its band, the true residual meets the tolerance, and the solver reported it honestly.
Check check_convergence(const SolverOutcome& outcome, const ConvergenceLimits& limits);

}  // namespace kg
