#include "common/elementwise.cuh"
#include "scale/scale.hpp"

namespace kernels {
namespace {

struct Double {
  __device__ float operator()(float value) const { return 2.0F * value; }
};

}  // namespace

void scale_tuned(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  map_floats(in, out, count, Double{}, stream);
}

}  // namespace kernels
