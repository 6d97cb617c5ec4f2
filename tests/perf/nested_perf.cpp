#include <kernelgate/benchmark.hpp>

#include "workloads/nested.hpp"

namespace {

using workloads::Refinement;
using workloads::Refiner;

// About 1,200 hot cells, whatever the seed: within the default limit of 2,048 pending launches.
constexpr kernels::HotSpots kSpots{.count = 24, .radius = 26, .levels = 4};

KERNELGATE_BENCHMARK("nested/child_per_cell/24", Refinement{Refiner::child_per_cell, kSpots});
KERNELGATE_BENCHMARK("nested/child_per_warp/24", Refinement{Refiner::child_per_warp, kSpots});
KERNELGATE_BENCHMARK("nested/worklist/24", Refinement{Refiner::worklist, kSpots});

}  // namespace
