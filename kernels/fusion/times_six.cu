#include "common/elementwise.cuh"
#include "fusion/fusion.hpp"

namespace kernels {
namespace {

template <int Factor>
struct Times {
  __device__ float operator()(float value) const { return Factor * value; }
};

}  // namespace

void times_two_then_three(const float* in, float* scratch, float* out, std::size_t count,
                          cudaStream_t stream) {
  map_floats(in, scratch, count, Times<2>{}, stream);
  map_floats(scratch, out, count, Times<3>{}, stream);
}

void times_six(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  map_floats(in, out, count, Times<6>{}, stream);
}

}  // namespace kernels
