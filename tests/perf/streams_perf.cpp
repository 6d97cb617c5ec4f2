#include <kernelgate/benchmark.hpp>

#include "workloads/streams.hpp"

namespace {

using kernels::Handover;

constexpr std::size_t kRows = 32768;
constexpr std::size_t kWidth = 512;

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
KERNELGATE_BENCHMARK("streams/stage_copy_in/64MiB", workloads::PinnedCopy{kRows * kWidth, true});
KERNELGATE_BENCHMARK("streams/stage_multiply/64MiB", workloads::Product{kRows, kWidth});
KERNELGATE_BENCHMARK("streams/stage_copy_out/64MiB", workloads::PinnedCopy{kRows * kWidth, false});
KERNELGATE_BENCHMARK("streams/serial/64MiB", workloads::Pipeline{kRows, kWidth, 1});
KERNELGATE_BENCHMARK("streams/pipelined/64MiB", workloads::Pipeline{kRows, kWidth, 32});

}  // namespace
