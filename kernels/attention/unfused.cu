// The same products as in mma.cu, so that the two differ in fusion alone.
#include "attention/products.cuh"
#include "kernelgate/cuda/error.hpp"
#include "softmax/softmax.hpp"

namespace kernels {
namespace {

using namespace portable;

// Calls visit(score, place) for each of the lane's scores in a tile that has a place in the array of all
// scores.
template <int Width, int Count, class Visit>
__device__ void for_each_place(const WarpWork<Width>& work, float (&scores)[kStrips][Count], int tokens,
                               int first_key, Visit visit) {
  const int own_key = first_key + own_column();
#pragma unroll
  for (int strip = 0; strip < kStrips; ++strip) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const int query = work.first_query(strip) + own_row(i);
      const int further = own_column(i) - own_column();
      const std::size_t own_place = (std::size_t(work.head()) * tokens + query) * tokens + own_key;
      if (query < tokens && further < tokens - own_key) visit(scores[strip][i], own_place + further);
    }
  }
}

template <int Width>
__global__ void __launch_bounds__(kThreads)
    write_logits(Attention problem, Sequence sequence, float* logits) {
  __shared__ QueryRows<Width> queries;
  __shared__ Tile<Width> keys;
  const WarpWork<Width> work{problem, sequence};
  Loader<Tile<Width>, kThreads> loader;
  loader.fetch(keys, work.keys(), 0);
  work.load_queries(queries);

  for (int first_key = 0; first_key < sequence.tokens; first_key += kKeys<Width>) {
    loader.land(keys);
    __syncthreads();
    Strips<kKeys<Width>> scores{};
    add_scores<Width>(scores, queries, keys);
    __syncthreads();
    loader.fetch(keys, work.keys(), first_key + kKeys<Width>);
    work.mask(scores, first_key);
    for_each_place(work, scores, sequence.tokens, first_key,
                   [&](float score, std::size_t place) { logits[place] = score * kLogitScale<Width>; });
  }
  abandon_fetches();
}

template <int Width>
__global__ void __launch_bounds__(kThreads)
    weigh_values(Attention problem, Sequence sequence, const float* weights) {
  __shared__ Tile<Width> values;
  const WarpWork<Width> work{problem, sequence};
  Strips<Width> out{};

  Loader<Tile<Width>, kThreads> loader;
  loader.fetch(values, work.values(), 0);
  for (int first_key = 0; first_key < work.key_tiles() * kKeys<Width>; first_key += kKeys<Width>) {
    loader.land(values);
    __syncthreads();
    // More weights at once would not fit the registers.
    constexpr int kAtOnce = 32;
#pragma unroll 1
    for (int row = 0; row < kKeys<Width>; row += kAtOnce) {
      Strips<kAtOnce> own{};
      for_each_place(work, own, sequence.tokens, first_key + row,
                     [&](float& weight, std::size_t place) { weight = __ldg(weights + place); });
      add_weighted_values<Width, kAtOnce>(out, own, values, row);
    }
    __syncthreads();
    loader.fetch(values, work.values(), first_key + kKeys<Width>);
  }
  abandon_fetches();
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
