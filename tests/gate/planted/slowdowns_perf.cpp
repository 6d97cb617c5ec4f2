// One benchmark for each planted slowdown, named for the cause that the gate should give.
#include <algorithm>
#include <cmath>
#include <kernelgate/benchmark.hpp>

#include "gate/planted/slowdowns.hpp"
#include "workloads/access.hpp"
#include "workloads/graphs.hpp"
#include "workloads/reduction.hpp"

namespace planted {
namespace {

using Values = kg::Input<float>;

struct Slowdown {
  void (*kernel)(const float*, float*, cudaStream_t);
  double (*reference)(const Values&, std::size_t);
  Values in{kSlowdownCount, kg::Uniform{0.5, 1}};
  kg::Output<float> out{kSlowdownCount};

  void launch(cudaStream_t stream) { kernel(in.device(), out.device(), stream); }
  [[nodiscard]] kg::Check verify() const {
    return kg::compare(out, [&](std::size_t i) { return reference(in, i); }, kg::Near{1e-6, 2e-3});
  }
};

double doubled(const Values& in, std::size_t i) {
  return 2.0 * in[i];
}

double decayed(const Values& in, std::size_t i) {
  return in[i] * std::pow(0.999, kSteps);
}

double decayed_or_grown(const Values& in, std::size_t i) {
  return i % 2 == 0 ? in[i] * std::pow(0.999, 4 * kSteps) : in[i] + 2.0 * kSteps;
}

double below_the_highest(const Values& in, std::size_t i) {
  constexpr std::size_t kPerBlock = std::size_t{kSlowdownThreads} * kHeld;
  float highest = 0;
  for (std::size_t k = i % kSlowdownThreads; k < kPerBlock; k += kSlowdownThreads)
    highest = std::max(highest, in[i - i % kPerBlock + k]);
  return in[i] - highest;
}

double squared_tile(const Values& in, std::size_t i) {
  double sum = 0;
  for (std::size_t k = 0; k < 16; ++k) sum += in[i - i % 16 + k] * in[i - i % 256 + 16 * k + i % 16];
  return kSteps * sum;
}

KERNELGATE_BENCHMARK("uncoalesced", Slowdown{uncoalesced, doubled});
KERNELGATE_BENCHMARK("spills", Slowdown{spills, below_the_highest});
KERNELGATE_BENCHMARK("occupancy", Slowdown{occupancy, doubled});
KERNELGATE_BENCHMARK("fp64", Slowdown{fp64, decayed});
KERNELGATE_BENCHMARK("division", Slowdown{division, decayed});
KERNELGATE_BENCHMARK("tensor_cores", Slowdown{tensor_cores, squared_tile});
KERNELGATE_BENCHMARK("atomics", Slowdown{atomics, doubled});
KERNELGATE_BENCHMARK("divergence", Slowdown{divergence, decayed_or_grown});
KERNELGATE_BENCHMARK("unrolling", Slowdown{unrolling, doubled});
KERNELGATE_BENCHMARK("tail", Slowdown{tail, decayed});
KERNELGATE_BENCHMARK("traffic", Slowdown{traffic, doubled});
KERNELGATE_BENCHMARK_WALL("waits", Slowdown{waits, doubled});

// CMakeLists.txt plants these three in the suite's own kernels.
constexpr std::size_t kSummed = std::size_t{1} << 28U;
KERNELGATE_BENCHMARK("bank_conflicts", workloads::Transpose{kernels::Transpose::tiled_padded, 8192, 8192});
KERNELGATE_BENCHMARK("narrower_access",
                     workloads::Sum{workloads::summer(kernels::SumVariant::vectors, kSummed), kSummed});
KERNELGATE_BENCHMARK("sleep", workloads::Filter{workloads::FilterPath::captured, 4096, 25});

}  // namespace
}  // namespace planted
