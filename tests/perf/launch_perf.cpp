#include <kernelgate/benchmark.hpp>

#include "workloads/launch.hpp"

namespace {

using workloads::Launches;
using workloads::Segments;

KERNELGATE_BENCHMARK("launch/one_by_one/500", Segments{Launches::one_by_one, 500, 256});
KERNELGATE_BENCHMARK("launch/graph/500", Segments{Launches::graph, 500, 256});
KERNELGATE_BENCHMARK("launch/batched/500", Segments{Launches::batched, 500, 256});
KERNELGATE_BENCHMARK("launch/first_time", workloads::UnusedKernels{true});
KERNELGATE_BENCHMARK("launch/loaded", workloads::UnusedKernels{false});

}  // namespace
