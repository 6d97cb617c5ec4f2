#include "jacobi/sweep.cuh"

namespace kernels {
namespace {

// A tail launch starts only after this grid has ended, so it sees the whole new iterate.
__global__ void __launch_bounds__(kJacobiThreads, kJacobiBlocksPerSm)
    jacobi_chained_sweep(JacobiProblem problem, JacobiState* state) {
  if (!sweep(problem, state) || state->stop != 0) return;
  jacobi_chained_sweep<<<gridDim, blockDim, 0, cudaStreamTailLaunch>>>(problem, state);
  state->launch_error = cudaGetLastError();
}

}  // namespace

void launch_chained_sweeps(const JacobiLaunch& launch) {
  jacobi_chained_sweep<<<launch.shape.grid, launch.shape.block, 0, launch.stream>>>(launch.problem,
                                                                                    launch.state);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
