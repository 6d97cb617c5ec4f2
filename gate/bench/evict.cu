#include "bench/evict.hpp"

#include "kernelgate/cuda/error.hpp"

namespace kg::detail {
namespace {

constexpr unsigned kThreads = 256;

__global__ void __launch_bounds__(kThreads) read_all(uint4* zeros, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= count) return;
  const uint4 word = zeros[i];
  // Never true, but the compiler must keep the load to find out.
  if ((word.x | word.y | word.z | word.w) != 0) zeros[i].x = 0;
}

}  // namespace

void evict_l2(uint4* zeros, std::size_t count, cudaStream_t stream) {
  read_all<<<static_cast<unsigned>((count + kThreads - 1) / kThreads), kThreads, 0, stream>>>(zeros, count);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kg::detail
