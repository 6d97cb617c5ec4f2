#include <kernelgate/benchmark.hpp>

#include "workloads/map.hpp"
#include "workloads/softmax.hpp"

namespace {

using workloads::Softmax;

constexpr std::size_t kRows = 16384;
constexpr std::size_t kColumns = 4096;
constexpr std::size_t kElements = kRows * kColumns;

KERNELGATE_BENCHMARK("softmax/three_passes/16384x4096",
                     Softmax{kernels::softmax_three_passes, kRows, kColumns});
KERNELGATE_BENCHMARK("softmax/online/16384x4096", Softmax{kernels::softmax_online, kRows, kColumns});
KERNELGATE_BENCHMARK("softmax/in_registers/16384x4096",
                     Softmax{kernels::softmax_in_registers, kRows, kColumns});
KERNELGATE_BENCHMARK("softmax/device_copy/16384x4096", workloads::device_copy(kElements));

// Short rows stay in cache between passes. Only on long ones does a pass less mean less traffic.
KERNELGATE_BENCHMARK("softmax/three_passes/1024x65536", Softmax{kernels::softmax_three_passes, 1024, 65536});
KERNELGATE_BENCHMARK("softmax/online/1024x65536", Softmax{kernels::softmax_online, 1024, 65536});

}  // namespace
