// What the variants do with a warp's scores while they are in registers. They lie as common/mma.cuh
// describes.
#pragma once

#include <cfloat>

#include "attention/checks.hpp"
#include "common/mma.cuh"
#include "common/reduce.cuh"

namespace kernels {

template <int Width>
inline constexpr float kLogitScale = Width == 64 ? 0.125F : 0.08838834764831845F;  // 1 / sqrt(Width)

// A lane's share of 16 rows of so many columns.
template <int Columns>
using RowSums = float[kFragmentRows * Columns / kWarpSize];

struct QueryTile {
  int head;
  int first_query;
  int key_tiles;  // that any of its queries sees
};

struct Sequence {
  explicit Sequence(const AttentionShape& shape)
      : tokens(static_cast<int>(shape.tokens)), causal(shape.causal) {}

  // A head's last queries come first: if it is causal they take longest, and the short ones then fill the
  // gaps.
  template <int Queries, int Keys>
  __device__ QueryTile tile(unsigned number) const {
    const unsigned per_head = tiles_for(tokens, Queries);
    const int first_query = (per_head - 1 - number % per_head) * Queries;
    return {static_cast<int>(number / per_head), first_query,
            tiles_for(keys_seen_by(first_query + Queries - 1), Keys)};
  }

  __device__ int keys_seen_by(int query) const { return causal ? min(query + 1, tokens) : tokens; }

  // Takes away the keys that are past the end, or in a query's future.
  template <int Count>
  __device__ void mask(float (&scores)[Count], int first_query, int first_key) const {
    if (first_key + Count * kWarpSize / kFragmentRows <= keys_seen_by(first_query)) return;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const int seen = keys_seen_by(first_query + own_row(i)) - first_key - own_column();
      if (own_column(i) - own_column() >= seen) scores[i] = -INFINITY;
    }
  }

  int tokens;
  bool causal;
};

// A softmax over keys that arrive tile by tile. Each row's weights are taken relative to a shift near its
// largest logit so far. Most tiles leave that alone, and then the lanes of a row need not talk to each other.
template <int Width>
class OnlineSoftmax {
 public:
  // Whether one of the lane's scores would get too large a weight. If so in any lane, move_shift() is due.
  template <int Count>
  __device__ bool is_outgrown_by(const float (&scores)[Count]) {
    float most[4] = {scores[0], scores[1], scores[2], scores[3]};
#pragma unroll
    for (int i = 4; i < Count; ++i) most[i % 4] = fmaxf(most[i % 4], scores[i]);
#pragma unroll
    for (int half = 0; half < 2; ++half)
      largest_[half] = fmaxf(most[2 * half], most[2 * half + 1]) * kToExponent;
    return largest_[0] > shift_[0] + kSlack || largest_[1] > shift_[1] + kSlack;
  }

  __device__ void move_shift() {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const float shift = fmaxf(shift_[half], warp_reduce<kLanesPerRow>(largest_[half], Max{}));
      correction_[half] = power_of_two(shift_[half] - shift);
      sum_[half] *= correction_[half];
      shift_[half] = shift;
    }
  }

  // Turns scores into weights.
  template <int Count>
  __device__ void weigh(float (&scores)[Count]) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      scores[i] = power_of_two(fmaf(scores[i], kToExponent, -shift_[half_of(i)]));
      sum_[half_of(i)] += scores[i];
    }
  }

  // After move_shift(), it brings the values that earlier tiles weighted to the new shift.
  __device__ void correct(RowSums<Width>& out) const { scale(out, correction_); }

  __device__ void normalise(RowSums<Width>& out) const {
    const float shares[2] = {__fdividef(1, warp_reduce<kLanesPerRow>(sum_[0], Sum{})),
                             __fdividef(1, warp_reduce<kLanesPerRow>(sum_[1], Sum{}))};
    scale(out, shares);
  }

 private:
  static constexpr int kLanesPerRow = 4;
  static constexpr float kToExponent = kLogitScale<Width> * 1.4426950408889634F;  // log2(e)
  // The shift stays until a weight would pass 2^8, which half holds with ease.
  static constexpr float kSlack = 8;

  // A lane has sums in two rows, one in each half of the fragment.
  __device__ static constexpr int half_of(int i) { return i % 4 / 2; }

  // One instruction: exp2f adds three for results that are subnormal, and those are zero in half anyway.
  __device__ static float power_of_two(float exponent) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    return power;
  }

  __device__ static void scale(RowSums<Width>& out, const float (&factors)[2]) {
#pragma unroll
    for (int i = 0; i < Width / 2; ++i) out[i] *= factors[half_of(i)];
  }

  // Finite, so that a row whose first keys are all masked gets weights of zero and no NaN.
  float shift_[2] = {-FLT_MAX, -FLT_MAX};
  float sum_[2] = {};  // of this lane's columns
  float correction_[2];
  float largest_[2];
};

}  // namespace kernels
