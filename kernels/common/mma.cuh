// Tensor Core products that one warp makes, from sm_75 up.
//
// Counted in bytes, every type has the same shape: 16 rows of 32 bytes times 8 rows of 32 bytes give 16 x 8
// sums. A lane holds four of them: columns own_column() and the next, of rows own_row() and 8 below it.
// Wider results repeat that for every 8 columns, and so do the results of wgmma.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>

#include "common/tiles.cuh"

namespace kernels {

inline constexpr int kFragmentRows = 16;
inline constexpr int kFragmentVectors = 2;

template <class T>
using Accumulator = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;

// Four squares of 8 rows by 16 bytes. In a left operand: upper left, lower left, upper right, lower right.
// In a right operand, the first two make 8 columns of the result, and the last two the next 8.
struct Fragment {
  std::uint32_t words[4];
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

// Sixteen columns of a result, rounded to half, are already laid out as the left operand of the next product.
__device__ inline Fragment as_half_fragment(const float* eight_sums) {
  Fragment fragment;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const __half2 pair = __floats2half2_rn(eight_sums[2 * i], eight_sums[2 * i + 1]);
    memcpy(&fragment.words[i], &pair, sizeof pair);
  }
  return fragment;
}

// What a tile's rows are to the product: the result's rows, its columns, or (for 16-bit types) the depth.
enum class RowsAre { rows, columns, depth };

template <RowsAre Role, class Tile>
__device__ Fragment load_fragment(const Tile& tile, int first_row, int first_vector) {
  const int square = lane_index() / 8;
  const int down = Role == RowsAre::columns ? square / 2 : square % 2;
  const int across = Role == RowsAre::columns ? square % 2 : square / 2;
  const std::uint32_t address =
      shared_address(&tile.at(8 * down + lane_index() % 8, first_vector + across, first_row));
  Fragment f;
  if constexpr (Role == RowsAre::depth) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                 : "r"(address)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                 : "r"(address)
                 : "memory");
  }
  return f;
}

#if __CUDA_ARCH__ >= 800

// The Tensor Cores would cut the extra bits off, which biases every product towards zero.
__device__ inline std::uint32_t round_to_tf32(std::uint32_t bits) {
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
  return bits;
}

// sums[0..3] += a * (b0, b1). T is float for TF32.
template <class T>
__device__ void mma(Accumulator<T>* sums, Fragment a, std::uint32_t b0, std::uint32_t b1) {
#define KERNELS_MMA(form, kind)                                                                   \
  asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : kind(sums[0]), kind(sums[1]), kind(sums[2]), kind(sums[3])                                \
      : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b0), "r"(b1))
  if constexpr (std::is_same_v<T, __half>) {
    KERNELS_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    KERNELS_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    KERNELS_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
  } else {
    for (std::uint32_t& word : a.words) word = round_to_tf32(word);
    b0 = round_to_tf32(b0);
    b1 = round_to_tf32(b1);
    KERNELS_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
  }
#undef KERNELS_MMA
}

#else

// sm_75 has smaller instructions, which go over the left and the right squares in turn. It has no BF16 or
// TF32.
template <class T>
__device__ void mma(Accumulator<T>* sums, Fragment a, std::uint32_t b0, std::uint32_t b1) {
#pragma unroll
  for (int side = 0; side < 2; ++side) {
    const std::uint32_t* squares = a.words + 2 * side;
    const std::uint32_t b = side == 0 ? b0 : b1;
    if constexpr (std::is_same_v<T, __half>) {
      asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, "
          "%3};"
          : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
          : "r"(squares[0]), "r"(squares[1]), "r"(b));
    } else if constexpr (std::is_same_v<T, std::int8_t>) {
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+r"(sums[2 * i]), "+r"(sums[2 * i + 1])
            : "r"(squares[i]), "r"(b));
      }
    } else {
      __trap();
    }
  }
}

#endif

// Adds 16 x 16 products to sums[0..7].
template <class T>
__device__ void multiply_fragments(Accumulator<T>* sums, const Fragment& a, const Fragment& b) {
  mma<T>(sums, a, b.words[0], b.words[1]);
  mma<T>(sums + 4, a, b.words[2], b.words[3]);
}

}  // namespace kernels
