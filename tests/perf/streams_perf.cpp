#include <kernelgate/benchmark.hpp>

#include "workloads/streams.hpp"

namespace {

using kernels::Handover;

constexpr std::size_t kFloats = std::size_t{1} << 24U;  // 64 MiB each way

KERNELGATE_BENCHMARK("streams/relay_host_waits/32", workloads::Relay{{4096, 10, 32}, Handover::host_waits});
KERNELGATE_BENCHMARK("streams/relay_events/32", workloads::Relay{{4096, 10, 32}, Handover::events});
KERNELGATE_BENCHMARK("streams/relay_default_stream/32",
                     workloads::Relay{{4096, 10, 32}, Handover::default_stream});
KERNELGATE_BENCHMARK("streams/one_stream/4", workloads::Concurrent{{4096, 10000}, 1});
KERNELGATE_BENCHMARK("streams/concurrent/4", workloads::Concurrent{{4096, 10000}, 4});
KERNELGATE_BENCHMARK("streams/urgent_same_priority", workloads::Urgent{false, {1U << 23U, 1000}});
KERNELGATE_BENCHMARK("streams/urgent_high_priority", workloads::Urgent{true, {1U << 23U, 1000}});
KERNELGATE_BENCHMARK("streams/collect_host_waits/16", workloads::Collected{{16384, 10}, false});
KERNELGATE_BENCHMARK("streams/collect_callbacks/16", workloads::Collected{{16384, 10}, true});

// At width 1,024 the product is by far the slowest stage. At 512 all three are close, and the link matters.
KERNELGATE_BENCHMARK("streams/stage_copy_in/64MiB", workloads::PinnedCopy{kFloats, true});
KERNELGATE_BENCHMARK("streams/stage_copy_out/64MiB", workloads::PinnedCopy{kFloats, false});
KERNELGATE_BENCHMARK("streams/stage_both_copies/64MiB", workloads::BothCopies{kFloats});
KERNELGATE_BENCHMARK("streams/stage_multiply/16384x1024", workloads::Product{16384, 1024});
KERNELGATE_BENCHMARK("streams/stage_multiply/32768x512", workloads::Product{32768, 512});
KERNELGATE_BENCHMARK("streams/serial/16384x1024", workloads::Pipeline{16384, 1024, 1});
KERNELGATE_BENCHMARK("streams/pipelined/16384x1024", workloads::Pipeline{16384, 1024, 32});
KERNELGATE_BENCHMARK("streams/pipelined/32768x512", workloads::Pipeline{32768, 512, 32});

}  // namespace
