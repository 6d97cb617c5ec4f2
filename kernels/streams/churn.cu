#include "common/index.cuh"
#include "common/launch_shape.hpp"
#include "streams/streams.hpp"

namespace kernels {
namespace {

constexpr unsigned kThreads = 256;

__global__ void __launch_bounds__(kThreads) churn_words(Churn work) {
  const std::size_t i = global_index();
  if (i >= work.count) return;
  std::uint32_t word = work.in[i];
  for (unsigned round = 0; round < work.rounds; ++round) word = (word ^ (word >> 15U)) * 2246822519U + 1;
  work.out[i] = word;
}

}  // namespace

void churn(const Churn& work, cudaStream_t stream) {
  if (work.count == 0) return;
  churn_words<<<blocks_for(work.count, kThreads), kThreads, 0, stream>>>(work);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
