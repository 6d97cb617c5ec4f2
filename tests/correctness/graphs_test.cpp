#include "workloads/graphs.hpp"

#include <kernelgate/test.hpp>

namespace {

using workloads::Filter;
using workloads::FilterPath;

using GraphsTest = kg::GpuTest;

TEST_F(GraphsTest, MidrangeFilterIsTheSameInStreamsAndGraphs) {
  for (const FilterPath path :
       {FilterPath::one_stream, FilterPath::forked, FilterPath::captured, FilterPath::built}) {
    for (const std::size_t n : {0U, 1U, 5U, 256U, 10007U}) {
      ASSERT_THAT(kg::check_all(Filter{path, n, 3}), kg::IsCorrect())
          << "path " << static_cast<int>(path) << ", n=" << n;
    }
  }
}

std::size_t node_count(const kg::Graph& graph) {
  std::size_t count = 0;
  KG_CUDA(cudaGraphGetNodes(graph.get(), nullptr, &count));
  return count;
}

std::size_t edge_count(const kg::Graph& graph) {
  std::size_t count = 0;
#if CUDART_VERSION >= 13000
  KG_CUDA(cudaGraphGetEdges(graph.get(), nullptr, nullptr, nullptr, &count));
#else
  KG_CUDA(cudaGraphGetEdges(graph.get(), nullptr, nullptr, &count));
#endif
  return count;
}

TEST_F(GraphsTest, CaptureGivesTheDiamondsThatAreBuiltByHand) {
  const Filter workload{FilterPath::built, 100, 3};
  const kg::Graph captured = kernels::capture_filter_graph(workload.filter);
  const kernels::FilterGraph built{workload.filter};
  EXPECT_EQ(node_count(built.graph()), 3U * 4);
  EXPECT_EQ(node_count(captured), 3U * 4);
  EXPECT_EQ(edge_count(built.graph()), 3U * 4 + 2);
  // Capture also keeps the side stream's own order from pass to pass, which the other edges already imply.
  EXPECT_EQ(edge_count(captured), 3U * 4 + 2 + 2);
}

TEST_F(GraphsTest, AnInstanceTakesNewArgumentsButNoNewNodes) {
  for (const FilterPath path : {FilterPath::rebuilt, FilterPath::updated, FilterPath::patched}) {
    Filter workload{path, 1009, 3};
    EXPECT_THAT(kg::run(workload) & kg::check_stream_use(workload), kg::IsCorrect())
        << "path " << static_cast<int>(path);
  }
  Filter workload{FilterPath::built, 100, 3};
  kernels::FilterGraph graph{workload.filter};
  workload.filter.passes = 4;
  EXPECT_THAT([&] { graph.update(workload.filter); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("from 3 passes to 4")));
}

using ClipTest = kg::GpuTestWithParam<bool>;
INSTANTIATE_TEST_SUITE_P(, ClipTest, testing::Bool(),
                         [](const auto& on_device) { return on_device.param ? "if_node" : "host"; });

TEST_P(ClipTest, RescalesOnlyAboveTheLimit) {
  for (const std::size_t n : {0U, 1U, 257U, 100003U}) {
    for (const float limit : {0.5F, 3.0F}) {
      ASSERT_THAT(kg::check_all(workloads::Clip{GetParam(), n, limit}), kg::IsCorrect())
          << "n=" << n << ", limit " << limit;
    }
  }
}

}  // namespace
