// The same products as in mma.cu, so that the two differ in fusion alone.
#include "attention/products.cuh"
#include "kernelgate/cuda/error.hpp"
#include "softmax/softmax.hpp"

namespace kernels {
namespace {

using namespace portable;

// Calls visit(i, place) for each of the lane's scores in a tile that has a place in the array of all scores.
template <int Width, class Visit>
__device__ void for_each_place(const WarpWork<Width>& work, int tokens, int first_key, Visit visit) {
  const int own_key = first_key + own_column();
#pragma unroll
  for (int i = 0; i < kKeys / 2; ++i) {
    const int query = work.first_query() + own_row(i);
    const int further = own_column(i) - own_column();
    const std::size_t own_place = (std::size_t(work.head()) * tokens + query) * tokens + own_key;
    if (query < tokens && further < tokens - own_key) visit(i, own_place + further);
  }
}

template <int Width>
__global__ void __launch_bounds__(kThreads)
    write_logits(Attention problem, Sequence sequence, float* logits) {
  __shared__ Tile<Width> keys;
  const WarpWork<Width> work{problem, sequence};
  Fragment queries[Width / 16];
  work.load_queries(queries);

  TileInFlight<Tile<Width>, kThreads> next;
  next.fetch(work.keys(), 0);
  for (int first_key = 0; first_key < sequence.tokens; first_key += kKeys) {
    next.store(keys);
    next.fetch(work.keys(), first_key + kKeys);
    __syncthreads();
    RowSums<kKeys> scores{};
    add_scores<Width>(scores, queries, keys);
    __syncthreads();
    sequence.mask(scores, work.first_query(), first_key);
    for_each_place(work, sequence.tokens, first_key,
                   [&](int i, std::size_t place) { logits[place] = scores[i] * kLogitScale<Width>; });
  }
}

template <int Width>
__global__ void __launch_bounds__(kThreads)
    weigh_values(Attention problem, Sequence sequence, const float* weights) {
  __shared__ Tile<Width> values;
  const WarpWork<Width> work{problem, sequence};
  RowSums<Width> out{};

  TileInFlight<Tile<Width>, kThreads> next;
  next.fetch(work.values(), 0);
  for (int first_key = 0; first_key < work.key_tiles() * kKeys; first_key += kKeys) {
    RowSums<kKeys> own{};
    for_each_place(work, sequence.tokens, first_key,
                   [&](int i, std::size_t place) { own[i] = __ldg(weights + place); });
    next.store(values);
    next.fetch(work.values(), first_key + kKeys);
    __syncthreads();
    add_weighted_values<Width>(out, own, values);
    __syncthreads();
  }
  work.write(out);
}

template <int Width>
void launch(const Attention& problem, float* scores, cudaStream_t stream) {
  const AttentionShape& shape = problem.shape;
  const unsigned blocks = query_tiles_of(shape, kQueries);
  write_logits<Width><<<blocks, kThreads, 0, stream>>>(problem, Sequence{shape}, scores);
  KG_CUDA(cudaGetLastError());
  softmax({scores, scores, shape.heads * shape.tokens, shape.tokens}, stream);
  weigh_values<Width><<<blocks, kThreads, 0, stream>>>(problem, Sequence{shape}, scores);
  KG_CUDA(cudaGetLastError());
}

}  // namespace

void attention_unfused(const Attention& problem, float* scores, cudaStream_t stream) {
  if (!has_work(problem)) return;
  (problem.shape.width == 64 ? launch<64> : launch<128>)(problem, scores, stream);
}

}  // namespace kernels
