#include "kernelgate/cuda/error.hpp"
#include "launch/launch.hpp"

namespace kernels {
namespace {

constexpr unsigned kThreads = 256;

// A block for each segment, from `first` on.
__global__ void __launch_bounds__(kThreads) add_segment_number(Segments segments, unsigned first) {
  const unsigned segment = first + blockIdx.x;
  const std::size_t start = std::size_t{segment} * segments.length;
  for (std::size_t i = threadIdx.x; i < segments.length; i += kThreads) {
    segments.out[start + i] = segments.in[start + i] + static_cast<float>(segment);
  }
}

}  // namespace

void number_segments_one_by_one(const Segments& segments, cudaStream_t stream) {
  for (unsigned segment = 0; segment < segments.count; ++segment) {
    add_segment_number<<<1, kThreads, 0, stream>>>(segments, segment);
    KG_CUDA(cudaGetLastError());
  }
}

void number_segments_batched(const Segments& segments, cudaStream_t stream) {
  if (segments.count == 0) return;
  add_segment_number<<<segments.count, kThreads, 0, stream>>>(segments, 0);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
