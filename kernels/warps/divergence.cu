#include "common/elementwise.cuh"
#include "warps/warps.hpp"

namespace kernels {
namespace {

__device__ float sigmoid_by_sign(float x) {
  if (x >= 0) return 1 / (1 + expf(-x));
  const float power = expf(x);
  return power / (1 + power);
}

__device__ float sigmoid_by_magnitude(float x) {
  const float power = expf(-fabsf(x));
  return (x >= 0 ? 1 : power) / (1 + power);
}

template <bool Divergent>
struct Staircase {
  __device__ float operator()(float x) const {
    float sum = 0;
#pragma unroll
    for (int step = 0; step < kStaircaseSteps; ++step) {
      const float distance = x - (step - 0.5F * (kStaircaseSteps - 1));
      sum += Divergent ? sigmoid_by_sign(distance) : sigmoid_by_magnitude(distance);
    }
    return sum;
  }
};

}  // namespace

void staircase_divergent(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  map_floats(in, out, count, Staircase<true>{}, stream);
}

void staircase_branch_free(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  map_floats(in, out, count, Staircase<false>{}, stream);
}

}  // namespace kernels
