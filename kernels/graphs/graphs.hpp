// CUDA graphs, on two small jobs.
//
// A midrange filter. Each pass is a diamond: amplify, then the highest and the lowest of each window side by
// side, then their mean.
//   one stream  four launches a pass, in a row
//   forked      the two middle steps on two streams, tied by events
//   captured    the forked version, recorded once and replayed with one call
//   built       the same graph, made node by node
// When its arguments change, a graph can be
//   rebuilt     made and instantiated again
//   updated     made again, and its arguments copied into the instance that exists
//   patched     changed in the affected nodes only
//
// Clipping, which rescales an array only if its peak is above a limit.
//   on the host  the peak is copied back, and the host waits for it to decide
//   IF node      a kernel decides, and the host is not involved
#pragma once

#include <cstddef>
#include <vector>

#include "kernelgate/cuda/handles.hpp"

namespace kernels {

struct MidrangeFilter {
  static constexpr std::size_t kRadius = 4;  // windows are cut short at the ends
  static constexpr std::size_t kScratchPerElement = 3;

  const float* in;
  float* out;
  float* scratch;
  std::size_t n;
  unsigned passes;  // at least one
  float gain;       // of each pass
};

void filter_in_one_stream(const MidrangeFilter& filter, cudaStream_t stream);

class ForkedFilter {
 public:
  void launch(const MidrangeFilter& filter, cudaStream_t stream) const;

 private:
  kg::Stream side_;
  kg::Event forked_{cudaEventDisableTiming};
  kg::Event joined_{cudaEventDisableTiming};
};

kg::Graph capture_filter_graph(const MidrangeFilter& filter);

// The graph built node by node, and its instance. A change does not affect launches that are already queued.
class FilterGraph {
 public:
  explicit FilterGraph(const MidrangeFilter& filter);

  void launch(cudaStream_t stream) const { instance_.launch(stream); }
  // As it was built; later changes go to the instance alone.
  [[nodiscard]] const kg::Graph& graph() const { return built_.graph; }

  // Anything may change but the number of passes.
  void update(const MidrangeFilter& filter);
  void patch_gain(float gain);

 private:
  struct Built {
    kg::Graph graph;
    std::vector<cudaGraphNode_t> amplifiers;  // one for each pass
  };
  static Built build(const MidrangeFilter& filter);

  MidrangeFilter filter_;
  Built built_;
  kg::GraphExec instance_;
};

// If the largest magnitude is above `limit`, multiplies every element by limit / peak.
struct Clip {
  float* data;
  std::size_t n;
  float limit;  // positive
  float* peak;  // on the device; receives the largest magnitude before clipping
};

class HostDecidedClip {
 public:
  explicit HostDecidedClip(const Clip& clip);
  // Waits for the stream.
  void launch(cudaStream_t stream) const;

 private:
  Clip clip_;
  kg::PinnedBuffer<float> peak_{1};
};

// A graph with a conditional node can have only one instance at a time.
kg::Graph build_clip_graph(const Clip& clip);

std::vector<float> midrange_filter_reference(std::vector<float> values, unsigned passes, float gain);
float peak_reference(const std::vector<float>& values);
std::vector<float> clip_reference(std::vector<float> values, float limit);

}  // namespace kernels
