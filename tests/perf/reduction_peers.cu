#include "perf/reduction_peers.hpp"

#include <cub/device/device_reduce.cuh>
#include <kernelgate/cuda/error.hpp>

namespace peers {

std::size_t cub_sum_scratch_floats(std::size_t count) {
  std::size_t bytes = 0;
  KG_CUDA(cub::DeviceReduce::Sum(nullptr, bytes, static_cast<const float*>(nullptr),
                                 static_cast<float*>(nullptr), static_cast<int>(count)));
  return bytes / sizeof(float) + 1;
}

void cub_sum(const float* in, std::size_t count, float* total, float* scratch, cudaStream_t stream) {
  std::size_t bytes = cub_sum_scratch_floats(count) * sizeof(float);
  KG_CUDA(cub::DeviceReduce::Sum(scratch, bytes, in, total, static_cast<int>(count), stream));
}

}  // namespace peers
