#include <kernelgate/benchmark.hpp>

#include "workloads/warps.hpp"

namespace {

using workloads::DotProducts;
using workloads::staircase;
using workloads::Stir;

KERNELGATE_BENCHMARK("warps/divergent/32M", staircase(kernels::staircase_divergent, 1U << 25U));
KERNELGATE_BENCHMARK("warps/branch_free/32M", staircase(kernels::staircase_branch_free, 1U << 25U));
KERNELGATE_BENCHMARK("warps/dots_shared/1Mx64", DotProducts{kernels::dot_products_shared, 1U << 20U, 64});
KERNELGATE_BENCHMARK("warps/dots_shuffled/1Mx64", DotProducts{kernels::dot_products_shuffled, 1U << 20U, 64});
KERNELGATE_BENCHMARK("warps/registers_roomy/1M", Stir{kernels::stir_roomy, 1U << 20U, 32});
KERNELGATE_BENCHMARK("warps/registers_capped/1M", Stir{kernels::stir_capped, 1U << 20U, 32});

}  // namespace
