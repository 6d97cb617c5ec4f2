#include "attention/products.cuh"
#include "kernelgate/cuda/error.hpp"

namespace kernels {
namespace {

using namespace portable;

template <int Width>
__global__ void __launch_bounds__(kThreads) attend_by_mma(Attention problem, Sequence sequence) {
  __shared__ Tile<Width> keys;
  __shared__ Tile<Width> values;
  const WarpWork<Width> work{problem, sequence};
  Fragment queries[Width / 16];
  work.load_queries(queries);

  OnlineSoftmax<Width> softmax;
  RowSums<Width> out{};
  // The values are fetched during the product with the keys, and the next keys during that with the values.
  TileInFlight<Tile<Width>, kThreads> next;
  next.fetch(work.keys(), 0);
  for (int first_key = 0; first_key < work.key_tiles() * kKeys; first_key += kKeys) {
    next.store(keys);
    next.fetch(work.values(), first_key);
    __syncthreads();
    RowSums<kKeys> scores{};
    add_scores<Width>(scores, queries, keys);
    next.store(values);
    next.fetch(work.keys(), first_key + kKeys);
    __syncthreads();

    sequence.mask(scores, work.first_query(), first_key);
    softmax.weigh(scores);
    softmax.correct(out);
    add_weighted_values<Width>(out, scores, values);
  }
  softmax.normalise(out);
  work.write(out);
}

}  // namespace

void attention_mma(const Attention& problem, cudaStream_t stream) {
  if (!has_work(problem)) return;
  const auto kernel = problem.shape.width == 64 ? attend_by_mma<64> : attend_by_mma<128>;
  kernel<<<query_tiles_of(problem.shape, kQueries), kThreads, 0, stream>>>(problem, Sequence{problem.shape});
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
