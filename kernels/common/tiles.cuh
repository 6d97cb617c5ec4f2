// Tiles of a row-major matrix, on their way from global memory through registers to shared memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "common/alignment.hpp"
#include "common/index.cuh"

namespace kernels {

template <class T>
inline constexpr int kPerVector = kVectorBytes / sizeof(T);

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

// 16 bytes, of which those past the `available` elements read as zero. With aligned rows that is all or none.
template <bool Aligned, class T>
__device__ uint4 load_vector(const T* first, int available) {
  if constexpr (Aligned) {
    return available > 0 ? __ldg(reinterpret_cast<const uint4*>(first)) : uint4{};
  } else {
    static_assert(std::is_same_v<T, float>);
    std::uint32_t words[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) words[i] = i < available ? __float_as_uint(__ldg(first + i)) : 0;
    return {words[0], words[1], words[2], words[3]};
  }
}

// Rows of 16-byte vectors. Each row's vectors are permuted so that a column of eight meets every bank once.
// With eight vectors to a row this is the 128-byte swizzle of Hopper's copy engine and Tensor Cores.
template <int Rows, int Vectors>
class SharedTile {
 public:
  static constexpr int kRows = Rows;
  static constexpr int kVectors = Vectors;

  // `further` is a multiple of eight rows. Given apart, it becomes a constant offset from one address.
  __device__ uint4& at(int row, int vector, int further = 0) {
    return (&data_[row][vector ^ twist(row)])[further * Vectors];
  }
  __device__ const uint4& at(int row, int vector, int further = 0) const {
    return (&data_[row][vector ^ twist(row)])[further * Vectors];
  }

 private:
  static_assert(Vectors == 4 || Vectors % 8 == 0);
  __device__ static int twist(unsigned row) { return Vectors == 4 ? row / 2 % 4 : row % 8; }

  uint4 data_[Rows][Vectors];
};

template <class T>
struct Matrix {
  const T* data;
  int rows;
  int columns;

  // Past the end it repeats the last row, which costs less than a guard. Callers discard what comes of it.
  __device__ const T* row(int index) const { return data + std::size_t(min(index, rows - 1)) * columns; }
};

// A block's next tile, held in registers so that its loads overlap the arithmetic on the tile before.
// The matrix's rows must be aligned.
template <class Tile, int Threads>
class TileInFlight {
 public:
  template <class T>
  __device__ void fetch(const Matrix<T>& matrix, int first_row, int first_column = 0) {
    const int column = first_column + own_vector() * kPerVector<T>;
#pragma unroll
    for (int i = 0; i < kPasses; ++i) {
      vectors_[i] = load_vector<true>(matrix.row(first_row + own_row(i)) + column, matrix.columns - column);
    }
  }

  __device__ void store(Tile& tile) const {
#pragma unroll
    for (int i = 0; i < kPasses; ++i) tile.at(own_row(0), own_vector(), i * kRowsPerPass) = vectors_[i];
  }

 private:
  static constexpr int kRowsPerPass = Threads / Tile::kVectors;
  static constexpr int kPasses = Tile::kRows / kRowsPerPass;
  static_assert(kPasses * Threads == Tile::kRows * Tile::kVectors && kRowsPerPass % 8 == 0);

  __device__ static int own_row(int pass) { return pass * kRowsPerPass + threadIdx.x / Tile::kVectors; }
  __device__ static int own_vector() { return threadIdx.x % Tile::kVectors; }

  uint4 vectors_[kPasses];
};

// Stands in for TileInFlight where rows are not aligned. It copies element by element, and only when it is
// asked to store: so many small loads in flight would take too many registers.
template <class Tile, int Threads, class T>
class TileByElements {
 public:
  __device__ void fetch(const Matrix<T>& matrix, int first_row, int first_column = 0) {
    matrix_ = matrix;
    first_row_ = first_row;
    first_column_ = first_column;
  }

  __device__ void store(Tile& tile) const {
    constexpr int kColumns = Tile::kVectors * kPerVector<T>;
    static_assert(Threads % kColumns == 0);
    const int column = threadIdx.x % kColumns;
    const bool inside = first_column_ + column < matrix_.columns;
#pragma unroll 4
    for (int row = threadIdx.x / kColumns; row < Tile::kRows; row += Threads / kColumns) {
      reinterpret_cast<T*>(&tile.at(row, column / kPerVector<T>))[column % kPerVector<T>] =
          inside ? __ldg(matrix_.row(first_row_ + row) + first_column_ + column) : T{};
    }
  }

 private:
  Matrix<T> matrix_;
  int first_row_;
  int first_column_;
};

}  // namespace kernels
