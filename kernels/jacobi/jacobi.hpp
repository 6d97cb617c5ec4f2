// Jacobi iteration for  diagonal * x[r][c] - (its four neighbours) = b[r][c],  with zeros beyond the edges.
// It stops at the first iterate whose residual, in the max norm, is within the tolerance or is NaN.
//
// The strategies differ only in who decides to go on. They share one sweep, and a maximum does not depend on
// order, so they agree bit for bit.
//
//   host_loop            the host launches a sweep, waits for it, and reads the decision
//   graph_per_iteration  the same, with the sweep and the read-back in one graph launch
//   while_graph          a conditional WHILE node: the device decides, and the host waits once
//   cooperative          one resident kernel, with a grid-wide barrier between sweeps
//   tail_launch          each sweep launches the next (dynamic parallelism)
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "common/launch_shape.hpp"
#include "kernelgate/cuda/handles.hpp"

namespace kernels {

enum class JacobiStrategy : std::uint8_t {
  host_loop,
  graph_per_iteration,
  while_graph,
  cooperative,
  tail_launch
};

struct JacobiProblem {
  const float* b;
  float* x;  // the first guess, then the solution
  float* scratch;
  std::size_t rows;
  std::size_t columns;
  float diagonal;
  float tolerance;
  unsigned max_iterations;
};

struct JacobiResult {
  unsigned iterations = 0;
  float residual = 0;
  bool converged = false;
};

// Lives on the device during a solve. It starts as zeros.
struct JacobiState {
  unsigned largest_residual_bits;
  unsigned blocks_done;
  unsigned iterations;
  float residual;
  int stop;
  cudaError_t launch_error;
};

class JacobiSolver {
 public:
  // Builds the graphs that the strategy needs. Throws std::invalid_argument for an empty grid.
  JacobiSolver(JacobiStrategy strategy, const JacobiProblem& problem);

  // Waits for the stream.
  JacobiResult solve(cudaStream_t stream);

  // Queues the strategy's kernel once, as a solve does first. It can be captured.
  void launch_kernel(cudaStream_t stream) const;

 private:
  void read_state(cudaStream_t stream) const;
  void step(cudaStream_t stream) const;

  JacobiStrategy strategy_;
  JacobiProblem problem_;
  LaunchShape shape_;
  kg::DeviceBuffer<JacobiState> state_{1};
  kg::PinnedBuffer<JacobiState> host_state_{1};
  cudaGraphConditionalHandle go_on_{};
  std::optional<kg::GraphExec> graph_;
};

// A block sweeps tiles of 64 columns and 16 rows.
inline constexpr unsigned kJacobiTileColumns = 64;
inline constexpr unsigned kJacobiThreadRows = 4;
inline constexpr unsigned kJacobiRowsPerThread = 4;
inline constexpr unsigned kJacobiTileRows = kJacobiThreadRows * kJacobiRowsPerThread;
inline constexpr unsigned kJacobiThreads = kJacobiTileColumns * kJacobiThreadRows;
// What a T4's 1,024 threads per SM allow. The kernels' launch bounds promise it on every card.
inline constexpr unsigned kJacobiBlocksPerSm = 4;

// No more blocks than can be resident, as the grid-wide barrier requires.
LaunchShape jacobi_shape(std::size_t rows, std::size_t columns, unsigned sm_count);

}  // namespace kernels
