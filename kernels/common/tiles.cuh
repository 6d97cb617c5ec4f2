// Tiles of a row-major matrix, and their place in shared memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "common/alignment.hpp"
#include "common/index.cuh"

namespace kernels {

// What compiled_architecture() says on the host, for device code.
#ifdef __CUDA_ARCH__
inline constexpr int kArchitecture = __CUDA_ARCH__ / 10;
#else
inline constexpr int kArchitecture = 0;
#endif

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

// The block's dynamic shared memory. A swizzle is a function of the address, and repeats after 1,024 bytes.
template <class Layout>
__device__ Layout& dynamic_shared() {
  extern __shared__ __align__(1024) uint4 vectors[];
  return *reinterpret_cast<Layout*>(vectors);
}

template <class T>
struct Matrix {
  const T* data;
  int rows;
  int columns;

  // Past the end it repeats the last row, which costs less than a guard. Callers discard what comes of it.
  __device__ const T* row(int index) const { return data + std::size_t(min(index, rows - 1)) * columns; }
};

}  // namespace kernels
