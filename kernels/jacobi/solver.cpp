#include <algorithm>
#include <stdexcept>

#include "jacobi/launches.hpp"
#include "kernelgate/cuda/device.hpp"

namespace kernels {

LaunchShape jacobi_shape(std::size_t rows, std::size_t columns, unsigned sm_count) {
  if (rows == 0 || columns == 0) {
    throw std::invalid_argument("a Jacobi problem needs at least one row and one column");
  }
  const unsigned tiles =
      blocks_for(std::size_t{blocks_for(rows, kJacobiTileRows)} * blocks_for(columns, kJacobiTileColumns), 1);
  return {.grid = std::min(tiles, sm_count * kJacobiBlocksPerSm), .block = kJacobiThreads};
}

JacobiSolver::JacobiSolver(JacobiStrategy strategy, const JacobiProblem& problem)
    : strategy_(strategy),
      problem_(problem),
      shape_(jacobi_shape(problem.rows, problem.columns,
                          static_cast<unsigned>(kg::device_attribute(cudaDevAttrMultiProcessorCount)))) {
  KG_CUDA(cudaMemset(state_.data(), 0, state_.bytes()));
  KG_CUDA(cudaStreamSynchronize(nullptr));
  if (strategy_ == JacobiStrategy::graph_per_iteration) {
    graph_.emplace(kg::Graph::capture([this](cudaStream_t stream) {
      launch_kernel(stream);
      read_state(stream);
    }));
  } else if (strategy_ == JacobiStrategy::while_graph) {
    const kg::Graph graph;
    KG_CUDA(cudaGraphConditionalHandleCreate(&go_on_, graph.get(), 1, cudaGraphCondAssignDefault));
    kg::capture_into(kg::add_conditional_node(graph.get(), go_on_, cudaGraphCondTypeWhile),
                     [this](cudaStream_t stream) { launch_kernel(stream); });
    graph_.emplace(graph);
  }
}

void JacobiSolver::launch_kernel(cudaStream_t stream) const {
  const JacobiLaunch launch{.problem = problem_, .state = state_.data(), .shape = shape_, .stream = stream};
  switch (strategy_) {
    case JacobiStrategy::host_loop:
    case JacobiStrategy::graph_per_iteration: launch_single_sweep(launch); break;
    case JacobiStrategy::while_graph: launch_deciding_sweep(launch, go_on_); break;
    case JacobiStrategy::cooperative: launch_cooperative_sweeps(launch); break;
    case JacobiStrategy::tail_launch: launch_chained_sweeps(launch); break;
  }
}

void JacobiSolver::read_state(cudaStream_t stream) const {
  KG_CUDA(cudaMemcpyAsync(host_state_.data(), state_.data(), state_.bytes(), cudaMemcpyDeviceToHost, stream));
}

// As many sweeps as the strategy runs without the host: one, or all.
void JacobiSolver::step(cudaStream_t stream) const {
  if (graph_) {
    graph_->launch(stream);
  } else {
    launch_kernel(stream);
  }
  if (strategy_ != JacobiStrategy::graph_per_iteration) read_state(stream);
  KG_CUDA(cudaStreamSynchronize(stream));
}

JacobiResult JacobiSolver::solve(cudaStream_t stream) {
  KG_CUDA(cudaMemsetAsync(state_.data(), 0, state_.bytes(), stream));
  const JacobiState& state = *host_state_.data();
  for (bool stop = false; !stop; stop = state.stop != 0) {
    step(stream);
    kg::check_cuda(state.launch_error, "a tail launch on the device", __FILE__, __LINE__);
  }
  if (state.iterations % 2 != 0) {
    KG_CUDA(cudaMemcpyAsync(problem_.x, problem_.scratch, problem_.rows * problem_.columns * sizeof(float),
                            cudaMemcpyDeviceToDevice, stream));
    KG_CUDA(cudaStreamSynchronize(stream));
  }
  return {.iterations = state.iterations,
          .residual = state.residual,
          .converged = state.residual <= problem_.tolerance};
}

}  // namespace kernels
