#include <cooperative_groups.h>

#include "jacobi/sweep.cuh"

namespace kernels {
namespace {

// The loop ends at max_iterations at the latest. No block can miss a decision: the next one is made only
// after every block has finished another sweep.
__global__ void __launch_bounds__(kJacobiThreads, kJacobiBlocksPerSm)
    jacobi_resident_sweeps(JacobiProblem problem, JacobiState* state) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  do {
    sweep(problem, state);
    grid.sync();
  } while (static_cast<volatile JacobiState*>(state)->stop == 0);
}

}  // namespace

void launch_cooperative_sweeps(const JacobiLaunch& launch) {
  JacobiLaunch copy = launch;
  void* arguments[] = {&copy.problem, &copy.state};
  KG_CUDA(cudaLaunchCooperativeKernel(jacobi_resident_sweeps, launch.shape.grid, launch.shape.block,
                                      arguments, 0, launch.stream));
}

}  // namespace kernels
