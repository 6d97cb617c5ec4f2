// The two products of attention by mma. A warp has two strips of 16 queries, so that each fragment of keys or
// values that it reads from shared memory serves twice.
#pragma once

#include "attention/scores.cuh"
#include "common/tile_loaders.cuh"

namespace kernels::portable {

inline constexpr int kWarps = 4;
inline constexpr int kThreads = kWarps * kWarpSize;
inline constexpr int kStrips = 2;
inline constexpr int kWarpQueries = kStrips * kFragmentRows;
inline constexpr int kQueries = kWarps * kWarpQueries;

// Keys in a tile. Wide heads get fewer where an SM has little shared memory, or tiles wait in registers.
__host__ __device__ constexpr int keys_for(int architecture, int width) {
  return width == 64 || architecture == 80 || architecture == 90 ? 64 : 32;
}

template <int Width>
inline constexpr int kKeys = keys_for(kArchitecture, Width);

template <int Width>
using QueryRows = SharedTile<kQueries, Width / kPerVector<__half>>;

// Of keys or of values.
template <int Width>
using Tile = SharedTile<kKeys<Width>, Width / kPerVector<__half>>;

template <int Columns>
using Strips = RowSums<Columns>[kStrips];

// The part of the problem that one warp works on.
template <int Width>
class WarpWork {
 public:
  __device__ WarpWork(const Attention& problem, const Sequence& sequence)
      : problem_(problem), sequence_(sequence), tile_(sequence.tile<kQueries, kKeys<Width>>(blockIdx.x)) {}

  __device__ int head() const { return tile_.head; }
  __device__ int key_tiles() const { return tile_.key_tiles; }
  __device__ static int first_row(int strip) {
    return threadIdx.x / kWarpSize * kWarpQueries + strip * kFragmentRows;
  }
  __device__ int first_query(int strip) const { return tile_.first_query + first_row(strip); }
  __device__ Matrix<__half> keys() const { return of_head(problem_.k); }
  __device__ Matrix<__half> values() const { return of_head(problem_.v); }

  // Those of the whole block. A barrier must follow.
  __device__ void load_queries(QueryRows<Width>& queries) const {
    Loader<QueryRows<Width>, kThreads> loader;
    loader.fetch(queries, of_head(problem_.q), tile_.first_query);
    loader.land(queries);
  }

  __device__ void mask(Strips<kKeys<Width>>& scores, int first_key) const {
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip)
      sequence_.mask(scores[strip], first_query(strip), first_key);
  }

  __device__ void write(const Strips<Width>& out) const {
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) {
#pragma unroll
      for (int i = 0; i < Width / 2; i += 2) {
        const int query = first_query(strip) + own_row(i);
        if (query >= sequence_.tokens) continue;
        __half* pair = problem_.out + offset() + std::size_t(query) * Width + own_column(i);
        *reinterpret_cast<Pair<__half>*>(pair) = round_pair<__half>(out[strip][i], out[strip][i + 1]);
      }
    }
  }

 private:
  __device__ std::size_t offset() const { return std::size_t(tile_.head) * sequence_.tokens * Width; }
  __device__ Matrix<__half> of_head(const __half* array) const {
    return {array + offset(), sequence_.tokens, Width};
  }

  const Attention& problem_;
  const Sequence& sequence_;
  QueryTile tile_;
};

template <int Width>
__device__ void add_scores(Strips<kKeys<Width>>& scores, const QueryRows<Width>& queries,
                           const Tile<Width>& keys) {
#pragma unroll
  for (int vector = 0; vector < Tile<Width>::kVectors; vector += kStepVectors) {
    const auto left =
        load_fragment<RowsAre::rows, kWarpQueries>(queries, WarpWork<Width>::first_row(0), vector);
    multiply_fragments<__half>(scores, left, load_fragment<RowsAre::columns, kKeys<Width>>(keys, 0, vector));
  }
}

// For so many keys, from that row of the tile on.
template <int Width, int Keys = kKeys<Width>>
__device__ void add_weighted_values(Strips<Width>& out, const Strips<Keys>& weights,
                                    const Tile<Width>& values, int first_row = 0) {
  constexpr int kColumnsAtOnce = 32;
  constexpr int kStripWords = Fragment<kFragmentRows>::kWords;
#pragma unroll
  for (int key = 0; key < Keys; key += kStepVectors * kPerVector<__half>) {
    Fragment<kWarpQueries> left;
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip)
      round_to_operand<kStripWords>(&left.words[strip * kStripWords], &weights[strip][key / 2]);
#pragma unroll
    for (int column = 0; column < Width; column += kColumnsAtOnce) {
      const auto right =
          load_fragment<RowsAre::depth, kColumnsAtOnce>(values, first_row + key, column / kPerVector<__half>);
      multiply_fragments<__half>(out, left, right, column);
    }
  }
}

}  // namespace kernels::portable
