#include "perf/scale_peers.hpp"

#include <kernelgate/cuda/device.hpp>

#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

namespace peers {

struct Double {
  __device__ float operator()(float value) const { return 2.0F * value; }
};

void cub_scale(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  KG_CUDA(cub::DeviceTransform::Transform(in, out, static_cast<std::int64_t>(count), Double{}, stream));
}

}  // namespace peers

#else

void peers::cub_scale(const float*, float*, std::size_t, cudaStream_t) {
  throw kg::Unsupported{"this toolkit has no cub::DeviceTransform"};
}

#endif
