// The launches behind JacobiSolver.
#pragma once

#include "jacobi/jacobi.hpp"

namespace kernels {

struct JacobiLaunch {
  JacobiProblem problem;
  JacobiState* state;
  LaunchShape shape;
  cudaStream_t stream;
};

void launch_single_sweep(const JacobiLaunch& launch);
void launch_deciding_sweep(const JacobiLaunch& launch, cudaGraphConditionalHandle go_on);
void launch_cooperative_sweeps(const JacobiLaunch& launch);
void launch_chained_sweeps(const JacobiLaunch& launch);

}  // namespace kernels
