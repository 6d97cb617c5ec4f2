// The yardstick for kernels that memory bounds.
#pragma once

#include <kernelgate/workload.hpp>

namespace workloads {

struct DeviceCopy {
  std::size_t n;
  kg::Input<float> in{n, kg::Uniform{-1, 1}};
  kg::Output<float> out{n};

  void launch(cudaStream_t stream) {
    KG_CUDA(cudaMemcpyAsync(out.device(), in.device(), n * sizeof(float), cudaMemcpyDeviceToDevice, stream));
  }
  [[nodiscard]] kg::Check verify() const {
    return kg::compare(out, [&](std::size_t i) { return in[i]; }, kg::Bitwise{});
  }
  [[nodiscard]] kg::Work work() const { return {2 * n * sizeof(float), 0}; }
};

}  // namespace workloads
