#include <kernelgate/benchmark.hpp>

#include "workloads/transfers.hpp"

namespace {

constexpr std::size_t kCount = std::size_t{1} << 22U;  // 16 MiB

KERNELGATE_BENCHMARK("transfers/pageable/16MiB", workloads::Pageable{{kCount}});
KERNELGATE_BENCHMARK("transfers/pinned/16MiB", workloads::Pinned{kCount});
KERNELGATE_BENCHMARK("transfers/unified_faults/16MiB", workloads::Unified{kCount, false});
KERNELGATE_BENCHMARK("transfers/unified_prefetch/16MiB", workloads::Unified{kCount, true});
KERNELGATE_BENCHMARK("transfers/malloc/16MiB", workloads::through_malloc(kCount));
KERNELGATE_BENCHMARK("transfers/pool/16MiB", workloads::through_pool(kCount));

}  // namespace
