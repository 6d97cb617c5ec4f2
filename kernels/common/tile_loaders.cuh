// Three ways for a block to bring a tile to shared memory while it computes on another.
//
// With each, fetch() names the tile's place in the matrix, once no warp reads its buffer any more. land()
// comes as late as it can, and a barrier follows it. What lies outside the matrix arrives as zeros.
#pragma once

#include "common/tiles.cuh"

namespace kernels {

__host__ __device__ constexpr bool has_async_copies(int architecture) {
  return architecture >= 80;
}

// Calls visit(pass, source, is_inside) for each of the thread's vectors. Rows must be aligned.
template <int Threads, class Tile, class T, class Visit>
__device__ void for_own_vectors(const Matrix<T>& matrix, int first_row, int first_column, Visit visit) {
  constexpr int kRowsPerPass = Threads / Tile::kVectors;
  static_assert(Tile::kRows % kRowsPerPass == 0 && kRowsPerPass % 8 == 0);
  const int row = first_row + threadIdx.x / Tile::kVectors;
  const int column = first_column + threadIdx.x % Tile::kVectors * kPerVector<T>;
  const T* first = matrix.data + std::size_t(row) * matrix.columns + column;
#pragma unroll
  for (int down = 0; down < Tile::kRows; down += kRowsPerPass) {
    visit(down / kRowsPerPass, first + std::size_t(down) * matrix.columns,
          down < matrix.rows - row && column < matrix.columns);
  }
}

template <int Threads, class Tile>
__device__ uint4& own_vector(Tile& tile, int pass) {
  return tile.at(threadIdx.x / Tile::kVectors, threadIdx.x % Tile::kVectors,
                 pass * (Threads / Tile::kVectors));
}

// cp.async needs no registers, so several tiles can be on their way.
template <class Tile, int Threads>
class AsyncLoader {
 public:
  template <class T>
  __device__ void fetch(Tile& tile, const Matrix<T>& matrix, int first_row, int first_column = 0) {
    for_own_vectors<Threads,
                    Tile>(matrix, first_row, first_column, [&](int pass, const T* source, bool inside) {
      asm volatile(
          "{ .reg .pred p; setp.eq.b32 p, %2, 0; cp.async.cg.shared.global.L2::128B [%0], [%1], 16, p; }" ::
              "r"(shared_address(&own_vector<Threads>(tile, pass))),
          "l"(source), "r"(int{inside})
          : "memory");
    });
    asm volatile("cp.async.commit_group;" ::: "memory");
  }

  // The thread's newest `Later` fetches, by whichever loader, may stay on their way.
  template <int Later = 0>
  __device__ void land(Tile& /*tile*/) const {
    asm volatile("cp.async.wait_group %0;" ::"n"(Later) : "memory");
  }
};

// For sm_75: one tile waits in registers.
template <class Tile, int Threads>
class RegisterLoader {
 public:
  template <class T>
  __device__ void fetch(Tile& /*tile*/, const Matrix<T>& matrix, int first_row, int first_column = 0) {
    for_own_vectors<Threads,
                    Tile>(matrix, first_row, first_column, [&](int pass, const T* source, bool inside) {
      // The hint brings a whole line to L2, and with it the start of the next tile.
      uint4& vector = vectors_[pass] = {};
      asm volatile(
          "{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.nc.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4]; }"
          : "+r"(vector.x), "+r"(vector.y), "+r"(vector.z), "+r"(vector.w)
          : "l"(source), "r"(int{inside}));
    });
  }

  template <int Later = 0>
  __device__ void land(Tile& tile) const {
#pragma unroll
    for (int pass = 0; pass < kPasses; ++pass) own_vector<Threads>(tile, pass) = vectors_[pass];
  }

 private:
  static constexpr int kPasses = Tile::kRows * Tile::kVectors / Threads;
  uint4 vectors_[kPasses];
};

// For aligned rows.
template <class Tile, int Threads>
using Loader = std::conditional_t<has_async_copies(kArchitecture), AsyncLoader<Tile, Threads>,
                                  RegisterLoader<Tile, Threads>>;

// Loops fetch past their end, which costs less than to ask. Such a copy must not land in a buffer's next use.
__device__ inline void abandon_fetches() {
  if constexpr (has_async_copies(kArchitecture)) asm volatile("cp.async.wait_all;" ::: "memory");
}

// For any rows, one tile at a time. It copies only in land(): so many small loads in flight would take too
// many registers.
template <class Tile, int Threads, class T>
class ElementLoader {
 public:
  __device__ void fetch(Tile& /*tile*/, const Matrix<T>& matrix, int first_row, int first_column = 0) {
    matrix_ = matrix;
    first_row_ = first_row;
    first_column_ = first_column;
  }

  template <int Later = 0>
  __device__ void land(Tile& tile) const {
    constexpr int kColumns = Tile::kVectors * kPerVector<T>;
    static_assert(Threads % kColumns == 0);
    const int column = threadIdx.x % kColumns;
    const int rows = first_column_ + column < matrix_.columns ? matrix_.rows - first_row_ : 0;
#pragma unroll 4
    for (int row = threadIdx.x / kColumns; row < Tile::kRows; row += Threads / kColumns) {
      reinterpret_cast<T*>(&tile.at(row, column / kPerVector<T>))[column % kPerVector<T>] =
          row < rows ? __ldg(matrix_.row(first_row_ + row) + first_column_ + column) : T{};
    }
  }

 private:
  Matrix<T> matrix_;
  int first_row_;
  int first_column_;
};

}  // namespace kernels
