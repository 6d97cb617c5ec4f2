#include "common/elementwise.cuh"
#include "transfers/transfers.hpp"

namespace kernels {
namespace {

struct Negate {
  __device__ float operator()(float value) const { return -value; }
};

}  // namespace

void negate(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  map_floats(in, out, count, Negate{}, stream);
}

}  // namespace kernels
