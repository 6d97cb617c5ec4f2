#include <stdexcept>

#include "access/access.hpp"
#include "kernelgate/cuda/error.hpp"

namespace kernels {
namespace {

constexpr unsigned kThreads = 256;
// Enough loads in flight to fill the bus, so that only the pattern differs.
constexpr unsigned kPerThread = 4;

// blockIdx.y picks one of the `stride` interleaved sequences.
__global__ void __launch_bounds__(kThreads) copy_sequence(const float* in, float* out, std::size_t count) {
  const std::size_t first =
      (std::size_t{blockIdx.x} * kThreads * kPerThread + threadIdx.x) * gridDim.y + blockIdx.y;
  const std::size_t step = kThreads * gridDim.y;
  float values[kPerThread];
#pragma unroll
  for (unsigned k = 0; k < kPerThread; ++k) values[k] = first + k * step < count ? in[first + k * step] : 0;
#pragma unroll
  for (unsigned k = 0; k < kPerThread; ++k) {
    if (first + k * step < count) out[first + k * step] = values[k];
  }
}

}  // namespace

void copy_with_stride(const float* in, float* out, std::size_t count, unsigned stride, cudaStream_t stream) {
  if (stride == 0 || stride > kSm75Limits.grid[1]) {
    throw std::invalid_argument("a stride must be from 1 to 65,535");
  }
  if (count == 0) return;
  copy_sequence<<<dim3{blocks_for(count, std::size_t{stride} * kThreads * kPerThread), stride}, kThreads, 0,
                  stream>>>(in, out, count);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
