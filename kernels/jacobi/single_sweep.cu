#include "jacobi/sweep.cuh"

namespace kernels {
namespace {

__global__ void __launch_bounds__(kJacobiThreads, kJacobiBlocksPerSm)
    jacobi_sweep(JacobiProblem problem, JacobiState* state) {
  sweep(problem, state);
}

}  // namespace

void launch_single_sweep(const JacobiLaunch& launch) {
  jacobi_sweep<<<launch.shape.grid, launch.shape.block, 0, launch.stream>>>(launch.problem, launch.state);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
