#pragma once

#include <kernelgate/workload.hpp>

#include "scale/scale.hpp"

namespace workloads {

using ScaleKernel = void (*)(const float*, float*, std::size_t, cudaStream_t);

struct Scale {
  ScaleKernel kernel;
  std::size_t n;
  std::size_t in_offset = 0;
  std::size_t out_offset = 0;
  kg::Input<float> in{n, kg::Uniform{-1, 1}, {"in", in_offset}};
  kg::Output<float> out{n, {"out", out_offset}};

  void launch(cudaStream_t stream) { kernel(in.device(), out.device(), n, stream); }
  [[nodiscard]] kg::Check verify() const {
    return kg::compare(out, [&](std::size_t i) { return kernels::scale_reference(in[i]); }, kg::Bitwise{});
  }
  [[nodiscard]] kg::Work work() const { return {2 * n * sizeof(float), n}; }
};

struct ScaleInPlace {
  ScaleKernel kernel;
  std::size_t n;
  std::size_t offset = 0;
  kg::InOut<float> data{n, kg::Uniform{-1, 1}, {"data", offset}};

  void launch(cudaStream_t stream) { kernel(data.device(), data.device(), n, stream); }
  [[nodiscard]] kg::Check verify() const {
    return kg::compare(data, [&](std::size_t i) { return kernels::scale_reference(data[i]); }, kg::Bitwise{});
  }
};

}  // namespace workloads
