#include "jacobi/sweep.cuh"

namespace kernels {
namespace {

__global__ void __launch_bounds__(kJacobiThreads, kJacobiBlocksPerSm)
    jacobi_deciding_sweep(JacobiProblem problem, JacobiState* state, cudaGraphConditionalHandle go_on) {
  if (sweep(problem, state) && state->stop != 0) cudaGraphSetConditional(go_on, 0);
}

}  // namespace

void launch_deciding_sweep(const JacobiLaunch& launch, cudaGraphConditionalHandle go_on) {
  jacobi_deciding_sweep<<<launch.shape.grid, launch.shape.block, 0, launch.stream>>>(launch.problem,
                                                                                     launch.state, go_on);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
