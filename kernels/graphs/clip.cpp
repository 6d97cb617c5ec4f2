#include <cmath>
#include <stdexcept>
#include <string>

#include "graphs/graphs.hpp"
#include "graphs/steps.hpp"

namespace kernels {
namespace {

void validate(const Clip& clip) {
  if (std::isnan(clip.limit) || clip.limit <= 0) {
    throw std::invalid_argument("the limit of a clip must be positive, not " + std::to_string(clip.limit));
  }
}

// The node that the work captured so far ends in, if that work is a chain.
cudaGraphNode_t last_captured_node(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* last = nullptr;
  std::size_t count = 0;
#if CUDART_VERSION >= 13000
  KG_CUDA(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, nullptr, &count));
#else
  KG_CUDA(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, &count));
#endif
  if (count != 1) throw std::logic_error("the captured work does not end in one node");
  return *last;
}

}  // namespace

HostDecidedClip::HostDecidedClip(const Clip& clip) : clip_(clip) {
  validate(clip);
}

void HostDecidedClip::launch(cudaStream_t stream) const {
  graph_steps::find_peak(clip_, stream);
  KG_CUDA(cudaMemcpyAsync(peak_.data(), clip_.peak, sizeof(float), cudaMemcpyDeviceToHost, stream));
  KG_CUDA(cudaStreamSynchronize(stream));
  if (*peak_.data() > clip_.limit) graph_steps::rescale(clip_, stream);
}

kg::Graph build_clip_graph(const Clip& clip) {
  validate(clip);
  kg::Graph graph;
  cudaGraphConditionalHandle above_limit{};
  KG_CUDA(cudaGraphConditionalHandleCreate(&above_limit, graph.get()));
  cudaGraphNode_t decision = nullptr;
  kg::capture_into(graph.get(), [&](cudaStream_t stream) {
    graph_steps::find_peak(clip, stream);
    graph_steps::decide(clip, above_limit, stream);
    decision = last_captured_node(stream);
  });
  cudaGraph_t body = kg::add_conditional_node(graph.get(), above_limit, cudaGraphCondTypeIf, decision);
  kg::capture_into(body, [&](cudaStream_t stream) { graph_steps::rescale(clip, stream); });
  return graph;
}

}  // namespace kernels
