#include <kernelgate/benchmark.hpp>

#include "perf/scale_peers.hpp"
#include "workloads/device_copy.hpp"
#include "workloads/scale.hpp"

namespace {

using workloads::Scale;

constexpr std::size_t kLarge = std::size_t{1} << 28U;

KERNELGATE_BENCHMARK_HOT("scale/textbook/1000000", Scale{kernels::scale_textbook, 1'000'000});
KERNELGATE_BENCHMARK_HOT("scale/tuned/1000000", Scale{kernels::scale_tuned, 1'000'000});
KERNELGATE_BENCHMARK("scale/textbook/256M", Scale{kernels::scale_textbook, kLarge});
KERNELGATE_BENCHMARK("scale/tuned/256M", Scale{kernels::scale_tuned, kLarge});
KERNELGATE_BENCHMARK("scale/device_copy/256M", workloads::DeviceCopy{kLarge});
KERNELGATE_BENCHMARK("scale/cub/256M", Scale{peers::cub_scale, kLarge});

}  // namespace
