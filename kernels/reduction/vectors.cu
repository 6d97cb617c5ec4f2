#include "common/reduce.cuh"
#include "common/tiles.cuh"
#include "kernelgate/cuda/error.hpp"
#include "reduction/passes.hpp"

namespace kernels {
namespace {

constexpr int kThreads = 512;
constexpr int kVectorsPerThread = 8;
constexpr int kStride = kThreads * kPerVector<float>;
constexpr int kPiece = kStride * kVectorsPerThread;
// Within a vector, over a thread's vectors, over a warp, and over the warps.
constexpr int kDepth = 2 + kVectorsPerThread + 5 + 5;

__device__ float sum_of(uint4 bits) {
  return (__uint_as_float(bits.x) + __uint_as_float(bits.y)) +
         (__uint_as_float(bits.z) + __uint_as_float(bits.w));
}

__global__ void __launch_bounds__(kThreads)
    sum_by_vectors(const float* in, std::size_t count, float* sums, bool aligned) {
  const std::size_t first = std::size_t{blockIdx.x} * kPiece;
  const int length = count - first < kPiece ? count - first : kPiece;
  const int own = threadIdx.x * kPerVector<float>;
  in += first + own;

  float sum = 0;
  if (aligned && length == kPiece) {
    // Marked as streaming: nothing reads them again, so L2 should evict them first.
    uint4 vectors[kVectorsPerThread];
#pragma unroll
    for (int i = 0; i < kVectorsPerThread; ++i) {
      vectors[i] = __ldcs(reinterpret_cast<const uint4*>(in + i * kStride));
    }
#pragma unroll
    for (const uint4& vector : vectors) sum += sum_of(vector);
  } else {
    for (int i = 0; own + i < length; i += kStride) {
      sum += sum_of(load_vector<false>(in + i, length - own - i));
    }
  }
  sum = block_reduce(sum, Sum{});
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

void launch(const float* in, std::size_t count, float* sums, unsigned pieces, cudaStream_t stream) {
  sum_by_vectors<<<pieces, kThreads, 0, stream>>>(in, count, sums, rows_are_aligned(in));
  KG_CUDA(cudaGetLastError());
}

}  // namespace

SumPass vectors_pass() {
  return {kPiece, kDepth, launch};
}

}  // namespace kernels
