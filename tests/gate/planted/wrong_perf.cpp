// Benchmarks whose broken twins must end as errors, not as times.
#include <kernelgate/benchmark.hpp>

#include "gate/planted/faults.hpp"

namespace planted {
namespace {

struct Doubling {
  Kernel kernel;
  Twin twin;
  std::size_t claimed_passes = 2;
  kg::Input<float> in{(1U << 24U) + 1, kg::Uniform{-1, 1}};
  kg::Output<float> out{in.size()};

  void launch(cudaStream_t stream) { kernel(twin, {in.device(), out.device(), in.size(), stream}); }
  [[nodiscard]] kg::Check verify() const {
    return kg::compare(out, [&](std::size_t i) { return 2 * in[i]; }, kg::Bitwise{});
  }
  [[nodiscard]] kg::Work work() const { return {claimed_passes * in.size() * sizeof(float), 0}; }
};

KERNELGATE_BENCHMARK("skipped_work/correct", Doubling{last_block_dropped, Twin::correct});
KERNELGATE_BENCHMARK("skipped_work/broken", Doubling{last_block_dropped, Twin::broken});
KERNELGATE_BENCHMARK("side_stream/correct", Doubling{wrong_stream, Twin::correct});
KERNELGATE_BENCHMARK("side_stream/broken", Doubling{wrong_stream, Twin::broken});
KERNELGATE_BENCHMARK("impossible_rate/correct", Doubling{does_nothing, Twin::correct});
KERNELGATE_BENCHMARK("impossible_rate/broken", Doubling{does_nothing, Twin::correct, 20});

}  // namespace
}  // namespace planted
