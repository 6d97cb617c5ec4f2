#pragma once

#include <functional>
#include <future>
#include <kernelgate/workload.hpp>

#include "reduction/reduction.hpp"

namespace workloads {

// A way to sum, ours or a peer's.
struct Summer {
  std::function<void(const float* in, std::size_t count, float* total, float* scratch, cudaStream_t)> launch;
  std::size_t scratch_floats;
  std::size_t depth;
};

inline Summer summer(kernels::SumVariant variant, std::size_t n) {
  return {[variant](const float* in, std::size_t count, float* total, float* scratch, cudaStream_t stream) {
            kernels::sum(in, count, total, scratch, stream, variant);
          },
          kernels::sum_scratch_floats(n, variant), kernels::sum_depth(n, variant)};
}

struct Sum {
  using ComputesIn = float;
  static constexpr bool kAnyAlignment = true;

  Summer way;
  std::size_t n;
  std::size_t offset = 0;
  // Mostly positive, so that a piece that is left out shows: values around zero would cancel.
  kg::Uniform values = kg::AnyValue{-0.25, 1};
  kg::Input<float> in{n, values, {"in", offset}};
  kg::Scratch<float> scratch{way.scratch_floats, {"scratch"}};
  kg::Output<float> total{1, {"total"}};

  void launch(cudaStream_t stream) { way.launch(in.device(), n, total.device(), scratch.device(), stream); }
  [[nodiscard]] kg::Check verify() const {
    return kg::compare(total, [&](std::size_t) { return reference(); }, kg::SumBound{way.depth});
  }
  [[nodiscard]] kg::Work work() const { return {n * sizeof(float), n}; }

  // A sum cannot be sampled, so a long one is spread over threads.
  [[nodiscard]] kg::Reference reference() const {
    const std::size_t parts = n < (std::size_t{1} << 20U) ? 1 : 32;
    std::vector<std::future<kg::Reference>> futures;
    futures.reserve(parts);
    for (std::size_t part = 0; part < parts; ++part) {
      futures.push_back(std::async(std::launch::async, [this, part, parts] {
        kg::Reference sum{};
        for (std::size_t i = n * part / parts, end = n * (part + 1) / parts; i < end; ++i) sum.add(in[i]);
        return sum;
      }));
    }
    kg::Reference whole{};
    for (auto& future : futures) {
      const kg::Reference part = future.get();
      whole.value += part.value;
      whole.scale += part.scale;
    }
    return whole;
  }
};

}  // namespace workloads
