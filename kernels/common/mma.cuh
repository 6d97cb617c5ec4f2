// Tensor Core products that one warp makes, from sm_75 up.
//
// Counted in bytes, every type has the same shape: 16 rows of 32 bytes times 8 rows of 32 bytes give 16 x 8
// sums. On sm_75 a step is half as deep. A lane holds four of the sums: columns own_column() and the next, of
// rows own_row() and 8 below it. Wider results repeat that for every 8 columns, and so do those of wgmma.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>

#include "common/tiles.cuh"

namespace kernels {

inline constexpr int kFragmentRows = 16;
inline constexpr int kStepVectors = kArchitecture >= 80 ? 2 : 1;

template <class T>
using Accumulator = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;

// So many rows of an operand, one step deep. Each word is the lane's share of a square of 8 rows by 16 bytes.
// In a left operand the squares go down each 16 rows and then across. In a right one they go across first.
template <int Rows, int Vectors = kStepVectors>
struct Fragment {
  static constexpr int kWords = Rows / 8 * Vectors;
  std::uint32_t words[kWords];
};

// The place in a warp's result of the lane's sum number `i`.
__device__ inline int own_row(int i = 0) {
  return lane_index() / 4 + i % 4 / 2 * 8;
}
__device__ inline int own_column(int i = 0) {
  return lane_index() % 4 * 2 + i / 4 * 8 + i % 2;
}

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T first;
  T second;
};

// Rounds two sums to the output type, in one instruction where there is one.
template <class T, class Sum>
__device__ Pair<T> round_pair(Sum first, Sum second) {
  if constexpr (std::is_same_v<T, __half>) {
    const __half2 pair = __floats2half2_rn(first, second);
    return {pair.x, pair.y};
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(first, second);
    return {pair.x, pair.y};
  } else {
    return {first, second};
  }
}

// A strip of results, rounded to half, is already laid out as the left operand of the next product.
template <int Words>
__device__ void round_to_operand(std::uint32_t* words, const float* sums) {
#pragma unroll
  for (int i = 0; i < Words; ++i) {
    const Pair<__half> pair = round_pair<__half>(sums[2 * i], sums[2 * i + 1]);
    memcpy(&words[i], &pair, sizeof pair);
  }
}

// What a tile's rows are to the product: the result's rows, its columns, or (for 16-bit types) the depth.
enum class RowsAre { rows, columns, depth };

template <RowsAre Role, int Rows, class Tile>
__device__ Fragment<Rows> load_fragment(const Tile& tile, int first_row, int first_vector) {
  // Each instruction loads four squares, and eight lanes give the rows of each.
  constexpr int kBreadth = 4 / kStepVectors;
  constexpr bool kGoesDown = Role == RowsAre::rows;
  const int square = lane_index() / 8;
  const int deep = kGoesDown ? square / kBreadth : square % kStepVectors;
  const int broad = kGoesDown ? square % kBreadth : square / kStepVectors;
  // A swizzle repeats after eight rows and eight vectors, so most addresses are a constant away from another.
  const auto address = [&](int own_row, int own_vector, int row, int vector) {
    return shared_address(&tile.at(8 * own_row + lane_index() % 8, vector % 8 + own_vector, row) +
                          vector / 8 * 8);
  };
  Fragment<Rows> fragment;
#pragma unroll
  for (int i = 0; i < fragment.kWords / 4; ++i) {
    std::uint32_t* words = &fragment.words[4 * i];
    if constexpr (Role == RowsAre::depth) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                   : "r"(address(deep, broad, first_row, first_vector + i * kBreadth))
                   : "memory");
    } else {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                   : "r"(address(broad, deep, first_row + 8 * i * kBreadth, first_vector))
                   : "memory");
    }
  }
  return fragment;
}

#if __CUDA_ARCH__ >= 800

// The Tensor Cores would cut the extra bits off, which biases every product towards zero.
__device__ inline std::uint32_t round_to_tf32(std::uint32_t bits) {
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
  return bits;
}

// sums[0..3] += a[0..3] * b[0..1]. T is float for TF32.
template <class T>
__device__ void mma(Accumulator<T>* sums, const std::uint32_t* a, const std::uint32_t* b) {
  const auto in = [](std::uint32_t word) { return std::is_same_v<T, float> ? round_to_tf32(word) : word; };
#define KERNELS_MMA(form, kind)                                                                   \
  asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : kind(sums[0]), kind(sums[1]), kind(sums[2]), kind(sums[3])                                \
      : "r"(in(a[0])), "r"(in(a[1])), "r"(in(a[2])), "r"(in(a[3])), "r"(in(b[0])), "r"(in(b[1])))
  if constexpr (std::is_same_v<T, __half>) {
    KERNELS_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    KERNELS_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    KERNELS_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
  } else {
    KERNELS_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
  }
#undef KERNELS_MMA
}

#else

// sums[0..3] += a[0..1] * b[0]. sm_75 has no BF16 or TF32.
template <class T>
__device__ void mma(Accumulator<T>* sums, const std::uint32_t* a, const std::uint32_t* b) {
  if constexpr (std::is_same_v<T, __half>) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(b[0]));
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+r"(sums[2 * i]), "+r"(sums[2 * i + 1])
          : "r"(a[i]), "r"(b[0]));
    }
  } else {
    __trap();
  }
}

#endif

// Adds left * right' to the sums of each strip of 16 rows, from `first_column` on.
template <class T, int Strips, int Count, int Columns>
__device__ void multiply_fragments(Accumulator<T> (&sums)[Strips][Count],
                                   const Fragment<Strips * kFragmentRows>& left,
                                   const Fragment<Columns>& right, int first_column = 0) {
#pragma unroll
  for (int strip = 0; strip < Strips; ++strip) {
#pragma unroll
    for (int i = 0; i < Columns / 8; ++i) {
      // Back and forth, so that each instruction shares an operand with the one before.
      const int j = strip % 2 == 0 ? i : Columns / 8 - 1 - i;
      mma<T>(&sums[strip][first_column / 2 + 4 * j], &left.words[2 * kStepVectors * strip],
             &right.words[kStepVectors * j]);
    }
  }
}

// A lane's share of a tile of 16 rows of results, rounded, on its way to that tile in shared memory.
template <class Out, class Tile>
class Parcel {
 public:
  static constexpr int kSums = kFragmentRows * Tile::kVectors * kPerVector<Out> / kWarpSize;

  template <class Sum>
  __device__ void pack(const Sum* sums) {
#pragma unroll
    for (int i = 0; i < kSums; i += 2) {
      const Pair<Out> pair = round_pair<Out>(sums[i], sums[i + 1]);
      memcpy(&pairs_[i / 2], &pair, sizeof pair);
    }
  }

  __device__ void store(Tile& tile) const {
#pragma unroll
    for (int i = 0; i < kSums; i += 2) {
      auto* vector = reinterpret_cast<Bits*>(&tile.at(own_row(i), own_column(i) / kPerVector<Out>));
      vector[own_column(i) % kPerVector<Out> / 2] = pairs_[i / 2];
    }
  }

 private:
  // As a Pair, two halves would take a register each.
  using Bits = std::conditional_t<sizeof(Out) == 2, std::uint32_t, uint2>;
  Bits pairs_[kSums / 2];
};

}  // namespace kernels
