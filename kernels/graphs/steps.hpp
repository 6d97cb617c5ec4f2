// The kernels of this family, one step at a time.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "graphs/graphs.hpp"

namespace kernels::graph_steps {

inline constexpr unsigned kThreads = 256;

struct Arguments {
  const float* first;
  const float* second;
  float* out;
  std::size_t n;
  float gain;
};

// A launch as a value, which can go to a stream or become a node.
struct Step {
  void (*kernel)(Arguments);
  Arguments arguments;
};

struct Pass {
  Step amplify;
  Step highest;
  Step lowest;
  Step mean;
};

Pass pass_of(const MidrangeFilter& filter, unsigned pass);
// Never zero, so that a graph has the same nodes for every size.
unsigned grid_of(std::size_t n);
void launch(const Step& step, cudaStream_t stream);

void find_peak(const Clip& clip, cudaStream_t stream);
void decide(const Clip& clip, cudaGraphConditionalHandle above_limit, cudaStream_t stream);
void rescale(const Clip& clip, cudaStream_t stream);

}  // namespace kernels::graph_steps
