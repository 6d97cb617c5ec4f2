#include <array>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "graphs/graphs.hpp"
#include "graphs/steps.hpp"

namespace kernels {
namespace {

using graph_steps::Pass;
using graph_steps::pass_of;
using graph_steps::Step;

void validate(const MidrangeFilter& filter) {
  if (filter.passes == 0) throw std::invalid_argument("a midrange filter needs at least one pass");
}

// Calls `use` with the step as a node's parameters, which point to values that live only that long.
template <class Use>
void with_node_parameters(Step step, const Use& use) {
  std::array<void*, 1> arguments{&step.arguments};
  cudaKernelNodeParams parameters{};
  parameters.func = reinterpret_cast<void*>(step.kernel);
  parameters.gridDim = graph_steps::grid_of(step.arguments.n);
  parameters.blockDim = graph_steps::kThreads;
  parameters.kernelParams = arguments.data();
  use(parameters);
}

cudaGraphNode_t add_node(const kg::Graph& graph, const Step& step,
                         const std::vector<cudaGraphNode_t>& after) {
  cudaGraphNode_t node = nullptr;
  with_node_parameters(step, [&](const cudaKernelNodeParams& parameters) {
    KG_CUDA(cudaGraphAddKernelNode(&node, graph.get(), after.data(), after.size(), &parameters));
  });
  return node;
}

}  // namespace

void filter_in_one_stream(const MidrangeFilter& filter, cudaStream_t stream) {
  validate(filter);
  for (unsigned i = 0; i < filter.passes; ++i) {
    const Pass pass = pass_of(filter, i);
    for (const Step& step : {pass.amplify, pass.highest, pass.lowest, pass.mean}) {
      graph_steps::launch(step, stream);
    }
  }
}

void ForkedFilter::launch(const MidrangeFilter& filter, cudaStream_t stream) const {
  validate(filter);
  for (unsigned i = 0; i < filter.passes; ++i) {
    const Pass pass = pass_of(filter, i);
    graph_steps::launch(pass.amplify, stream);
    forked_.record(stream);
    forked_.block(side_.get());
    graph_steps::launch(pass.highest, stream);
    graph_steps::launch(pass.lowest, side_.get());
    joined_.record(side_.get());
    joined_.block(stream);
    graph_steps::launch(pass.mean, stream);
  }
}

kg::Graph capture_filter_graph(const MidrangeFilter& filter) {
  const ForkedFilter forked;
  return kg::Graph::capture([&](cudaStream_t stream) { forked.launch(filter, stream); });
}

FilterGraph::FilterGraph(const MidrangeFilter& filter)
    : filter_(filter), built_(build(filter)), instance_(built_.graph) {}

FilterGraph::Built FilterGraph::build(const MidrangeFilter& filter) {
  validate(filter);
  Built built;
  std::vector<cudaGraphNode_t> previous;
  for (unsigned i = 0; i < filter.passes; ++i) {
    const Pass pass = pass_of(filter, i);
    cudaGraphNode_t amplify = add_node(built.graph, pass.amplify, previous);
    cudaGraphNode_t highest = add_node(built.graph, pass.highest, {amplify});
    cudaGraphNode_t lowest = add_node(built.graph, pass.lowest, {amplify});
    previous = {add_node(built.graph, pass.mean, {highest, lowest})};
    built.amplifiers.push_back(amplify);
  }
  return built;
}

void FilterGraph::update(const MidrangeFilter& filter) {
  if (filter.passes != filter_.passes) {
    throw std::invalid_argument("an update cannot add or remove nodes: build a new graph to go from " +
                                std::to_string(filter_.passes) + " passes to " +
                                std::to_string(filter.passes));
  }
  cudaGraphExecUpdateResultInfo outcome{};
  KG_CUDA(cudaGraphExecUpdate(instance_.get(), build(filter).graph.get(), &outcome));
  filter_ = filter;
}

void FilterGraph::patch_gain(float gain) {
  filter_.gain = gain;
  for (unsigned i = 0; i < filter_.passes; ++i) {
    // An instance knows its nodes by those of the graph that it was made from, even after an update.
    with_node_parameters(pass_of(filter_, i).amplify, [&](const cudaKernelNodeParams& parameters) {
      KG_CUDA(cudaGraphExecKernelNodeSetParams(instance_.get(), built_.amplifiers[i], &parameters));
    });
  }
}

}  // namespace kernels
