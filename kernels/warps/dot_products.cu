#include "common/index.cuh"
#include "kernelgate/cuda/error.hpp"
#include "warps/warps.hpp"

namespace kernels {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kLanes = 32;

// Both leave the total in lane 0, added in the same order.
__device__ float sum_through_shared(float value) {
  __shared__ float partial[kThreads];
  partial[threadIdx.x] = value;
  for (unsigned distance = kLanes / 2; distance > 0; distance /= 2) {
    __syncwarp();
    if (threadIdx.x % kLanes < distance) partial[threadIdx.x] = value += partial[threadIdx.x + distance];
  }
  return value;
}

__device__ float sum_through_shuffles(float value) {
  for (unsigned distance = kLanes / 2; distance > 0; distance /= 2) {
    value += __shfl_down_sync(~0U, value, distance);
  }
  return value;
}

template <bool Shuffled>
__global__ void __launch_bounds__(kThreads) score_pairs(EmbeddingPairs batch) {
  const std::size_t pair = global_index() / kLanes;
  if (pair >= batch.count) return;
  const float* left = batch.table + std::size_t{batch.pairs[2 * pair]} * batch.width;
  const float* right = batch.table + std::size_t{batch.pairs[2 * pair + 1]} * batch.width;
  float sum = 0;
  for (unsigned k = threadIdx.x % kLanes; k < batch.width; k += kLanes) sum = fmaf(left[k], right[k], sum);
  sum = Shuffled ? sum_through_shuffles(sum) : sum_through_shared(sum);
  if (threadIdx.x % kLanes == 0) batch.scores[pair] = sum;
}

template <bool Shuffled>
void launch(const EmbeddingPairs& batch, cudaStream_t stream) {
  if (batch.count == 0) return;
  score_pairs<Shuffled><<<blocks_for(batch.count, kThreads / kLanes), kThreads, 0, stream>>>(batch);
  KG_CUDA(cudaGetLastError());
}

}  // namespace

void dot_products_shared(const EmbeddingPairs& batch, cudaStream_t stream) {
  launch<false>(batch, stream);
}

void dot_products_shuffled(const EmbeddingPairs& batch, cudaStream_t stream) {
  launch<true>(batch, stream);
}

}  // namespace kernels
