#include "kernelgate/check/convergence.hpp"

#include <fmt/format.h>

#include <cmath>

namespace kg {

// Each condition is written so that a NaN fails it.
Check check_convergence(const SolverOutcome& outcome, const ConvergenceLimits& limits) {
  return expect(outcome.iterations >= limits.min_iterations && outcome.iterations <= limits.max_iterations,
                fmt::format("{} iterations, expected {} to {}", outcome.iterations, limits.min_iterations,
                            limits.max_iterations),
                Fault::iteration_count) &
         expect(outcome.true_residual <= limits.tolerance + limits.residual_error,
                fmt::format("the true residual is {:g}, above the tolerance {:g}", outcome.true_residual,
                            limits.tolerance),
                Fault::not_converged) &
         expect(std::abs(outcome.reported_residual - outcome.true_residual) <= limits.residual_error,
                fmt::format("the solver reports {:g}, but the true residual is {:g}",
                            outcome.reported_residual, outcome.true_residual),
                Fault::misreported_residual);
}

}  // namespace kg
