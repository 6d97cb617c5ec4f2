#include <kernelgate/benchmark.hpp>

#include "perf/reduction_peers.hpp"
#include "workloads/reduction.hpp"

namespace {

using kernels::SumVariant;
using workloads::Sum;

constexpr std::size_t kCount = std::size_t{1} << 28U;

// Each of CUB's threads adds a run in order, and even on a T4 there are more than 65,536 of them.
constexpr std::size_t kCubDepth = kCount / 65536;

KERNELGATE_BENCHMARK("reduction/tree/256M", Sum{workloads::summer(SumVariant::tree, kCount), kCount});
KERNELGATE_BENCHMARK("reduction/vectors/256M", Sum{workloads::summer(SumVariant::vectors, kCount), kCount});
KERNELGATE_BENCHMARK("reduction/cub/256M",
                     Sum{{peers::cub_sum, peers::cub_sum_scratch_floats(kCount), kCubDepth}, kCount});

}  // namespace
