#include <kernelgate/benchmark.hpp>

#include "perf/scale_peers.hpp"
#include "workloads/scale.hpp"

namespace {

using workloads::scale;

constexpr std::size_t kLarge = std::size_t{1} << 28U;

KERNELGATE_BENCHMARK_HOT("scale/textbook/1000000", scale(kernels::scale_textbook, 1'000'000));
KERNELGATE_BENCHMARK_HOT("scale/tuned/1000000", scale(kernels::scale_tuned, 1'000'000));
KERNELGATE_BENCHMARK("scale/textbook/256M", scale(kernels::scale_textbook, kLarge));
KERNELGATE_BENCHMARK("scale/tuned/256M", scale(kernels::scale_tuned, kLarge));
KERNELGATE_BENCHMARK("scale/device_copy/256M", workloads::device_copy(kLarge));
KERNELGATE_BENCHMARK("scale/cub/256M", scale(peers::cub_scale, kLarge));

}  // namespace
