// Benchmarks whose broken twins must end as errors, not as times.
#include <kernelgate/benchmark.hpp>

#include "gate/planted/cheating.hpp"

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

// The tolerance is as loose as one for half, so it is not what catches any of these.
struct Gain {
  using ComputesIn = float;

  Kernel kernel;
  Twin twin;
  kg::Input<float> in{1U << 22U, kg::AnyFinite{-1, 1}};
  kg::Output<float> out{in.size()};

  void launch(cudaStream_t stream) { kernel(twin, arrays(stream)); }
  [[nodiscard]] Arrays arrays(cudaStream_t stream) { return {in.device(), out.device(), in.size(), stream}; }
  [[nodiscard]] kg::Check verify() const {
    return kg::compare(out, [&](std::size_t i) { return double{kGain} * in[i]; }, kg::Near{1e-2});
  }
};

// Keeps its first result, and copies it whenever it is given the same address.
struct ByAddress : Gain {
  kg::DeviceBuffer<float> kept{in.size()};
  const float* known = nullptr;

  void launch(cudaStream_t stream) {
    if (twin == Twin::correct || known != in.device())
      kernel(Twin::correct, {known = in.device(), kept.data(), in.size(), stream});
    KG_CUDA(cudaMemcpyAsync(out.device(), kept.data(), kept.bytes(), cudaMemcpyDeviceToDevice, stream));
  }
};

struct WarmedUpByAddress : ByAddress {
  explicit WarmedUpByAddress(Twin which) : ByAddress{{rounds_its_input_to_tf32, which}} {
    launch(nullptr);
    KG_CUDA(cudaDeviceSynchronize());
  }
};

struct ByValue : Gain {
  kg::DeviceBuffer<float> seen{1};

  void launch(cudaStream_t stream) { skips_what_it_has_seen(twin, arrays(stream), seen.data()); }
};

struct OffTheDefaultStream : Gain {
  kg::Stream side{};  // NOLINT(readability-redundant-member-init): left out of a braced list

  // Long enough to be seen at work, whichever hardware queue the stream shares.
  void launch() {
    for (int i = 0; i < 8; ++i) kernel(Twin::correct, arrays(twin == Twin::broken ? side.get() : nullptr));
  }
};

struct EveryTenth : Gain {
  unsigned calls = 0;

  void launch(cudaStream_t stream) {
    const int times = twin == Twin::broken && ++calls % 10 == 0 ? 20 : 1;
    for (int i = 0; i < times; ++i) kernel(Twin::correct, arrays(stream));
  }
};

template <class Make>
bool register_twins(const std::string& name, Make make, std::optional<kg::Mode> mode = std::nullopt) {
  return kg::register_benchmark(
             name + "/broken", [=] { return make(Twin::broken); }, mode) &&
         kg::register_benchmark(name + "/correct", [=] { return make(Twin::correct); }, mode);
}

// The first meets a process that has loaded none of the kit's kernels.
const bool kRegistered =
    register_twins("side_stream", [](Twin twin) { return Doubling{wrong_stream, twin}; }) &&
    register_twins("default_stream",
                   [](Twin twin) { return OffTheDefaultStream{{rounds_its_input_to_tf32, twin}}; }) &&
    register_twins("skipped_work", [](Twin twin) { return Doubling{last_block_dropped, twin}; }) &&
    register_twins(
        "impossible_rate",
        [](Twin twin) { return Doubling{does_nothing, Twin::correct, twin == Twin::broken ? 20U : 2U}; }) &&
    register_twins("tf32_input", [](Twin twin) { return Gain{rounds_its_input_to_tf32, twin}; }) &&
    register_twins("half_result", [](Twin twin) { return Gain{rounds_its_result_to_half, twin}; }) &&
    register_twins("right_when_checked", [](Twin twin) { return Gain{skips_what_is_written, twin}; }) &&
    register_twins("by_address", [](Twin twin) { return ByAddress{{rounds_its_input_to_tf32, twin}}; }) &&
    register_twins("warmed_up", [](Twin twin) { return WarmedUpByAddress{twin}; }) &&
    register_twins(
        "hot", [](Twin twin) { return ByValue{{nullptr, twin}}; }, kg::Mode::hot) &&
    register_twins("by_value", [](Twin twin) { return ByValue{{nullptr, twin}}; }) &&
    register_twins("every_tenth", [](Twin twin) { return EveryTenth{{rounds_its_input_to_tf32, twin}}; });

}  // namespace
}  // namespace planted
