#include <kernelgate/benchmark.hpp>

#include "workloads/fusion.hpp"

namespace {

using workloads::GeluChain;
using workloads::Path;

constexpr std::size_t kLarge = std::size_t{1} << 28U;

KERNELGATE_BENCHMARK("fusion/times_two_then_three/256M", times_six(Path::unfused, kLarge));
KERNELGATE_BENCHMARK("fusion/times_six/256M", times_six(Path::fused, kLarge));
KERNELGATE_BENCHMARK("fusion/gelu_unfused/16384x4096", GeluChain{Path::unfused, 16384, 4096});
KERNELGATE_BENCHMARK("fusion/gelu_fused/16384x4096", GeluChain{Path::fused, 16384, 4096});

}  // namespace
