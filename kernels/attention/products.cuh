// The two products of attention by mma, for a block in which each warp has 16 queries.
#pragma once

#include "attention/scores.cuh"

namespace kernels::portable {

inline constexpr int kWarps = 8;
inline constexpr int kThreads = kWarps * kWarpSize;
inline constexpr int kQueries = kWarps * kFragmentRows;
inline constexpr int kKeys = 64;

// Of keys or of values: 16 KB at most.
template <int Width>
using Tile = SharedTile<kKeys, Width / kPerVector<__half>>;

// The part of the problem that one warp works on.
template <int Width>
class WarpWork {
 public:
  __device__ WarpWork(const Attention& problem, const Sequence& sequence)
      : problem_(problem), tokens_(sequence.tokens), tile_(sequence.tile<kQueries, kKeys>(blockIdx.x)) {}

  __device__ int head() const { return tile_.head; }
  __device__ int key_tiles() const { return tile_.key_tiles; }
  __device__ int first_query() const { return tile_.first_query + threadIdx.x / kWarpSize * kFragmentRows; }
  __device__ Matrix<__half> keys() const { return of_head(problem_.k); }
  __device__ Matrix<__half> values() const { return of_head(problem_.v); }

  // Straight from global memory: they are read only once.
  __device__ void load_queries(Fragment (&queries)[Width / 16]) const {
#pragma unroll
    for (int i = 0; i < Width / 2; i += 2) {
      const __half* pair = of_head(problem_.q).row(first_query() + own_row(i)) + own_column(i);
      queries[i / 8].words[i % 8 / 2] = *reinterpret_cast<const std::uint32_t*>(pair);
    }
  }

  __device__ void write(const RowSums<Width>& out) const {
#pragma unroll
    for (int i = 0; i < Width / 2; i += 2) {
      const int query = first_query() + own_row(i);
      if (query >= tokens_) continue;
      __half* pair = problem_.out + offset() + std::size_t(query) * Width + own_column(i);
      *reinterpret_cast<Pair<__half>*>(pair) = round_pair<__half>(out[i], out[i + 1]);
    }
  }

 private:
  __device__ std::size_t offset() const { return std::size_t(tile_.head) * tokens_ * Width; }
  __device__ Matrix<__half> of_head(const __half* array) const { return {array + offset(), tokens_, Width}; }

  const Attention& problem_;
  int tokens_;
  QueryTile tile_;
};

template <int Width>
__device__ void add_scores(RowSums<kKeys>& scores, const Fragment (&queries)[Width / 16],
                           const Tile<Width>& keys) {
#pragma unroll
  for (int step = 0; step < Width / 16; ++step) {
#pragma unroll
    for (int key = 0; key < kKeys; key += kFragmentRows) {
      multiply_fragments<__half>(&scores[key / 2], queries[step],
                                 load_fragment<RowsAre::columns>(keys, key, step * kFragmentVectors));
    }
  }
}

template <int Width>
__device__ void add_weighted_values(RowSums<Width>& out, const RowSums<kKeys>& weights,
                                    const Tile<Width>& values) {
#pragma unroll
  for (int key = 0; key < kKeys; key += kFragmentRows) {
    const Fragment left = as_half_fragment(&weights[key / 2]);
#pragma unroll
    for (int step = 0; step < Width / 16; ++step) {
      multiply_fragments<__half>(&out[8 * step], left,
                                 load_fragment<RowsAre::depth>(values, key, step * kFragmentVectors));
    }
  }
}

}  // namespace kernels::portable
