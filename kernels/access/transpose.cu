#include "access/access.hpp"
#include "kernelgate/cuda/error.hpp"

namespace kernels {
namespace {

constexpr unsigned kTile = 64;
constexpr unsigned kThreadRows = 8;
constexpr unsigned kThreads = kTile * kThreadRows;
constexpr unsigned kPerThread = kTile / kThreadRows;

struct Matrix {
  std::size_t rows;
  std::size_t columns;
  unsigned tiles_down;

  // Consecutive blocks go down a column of tiles, so that together they write whole rows of the output.
  __device__ std::size_t first_row() const { return std::size_t{blockIdx.x % tiles_down} * kTile; }
  __device__ std::size_t first_column() const { return std::size_t{blockIdx.x / tiles_down} * kTile; }
};

__global__ void __launch_bounds__(kThreads)
    transpose_directly(const float* __restrict__ in, float* __restrict__ out, Matrix matrix) {
  const std::size_t column = matrix.first_column() + threadIdx.x;
#pragma unroll
  for (unsigned k = 0; k < kPerThread; ++k) {
    const std::size_t row = matrix.first_row() + threadIdx.y + k * kThreadRows;
    if (row < matrix.rows && column < matrix.columns) {
      out[column * matrix.rows + row] = in[row * matrix.columns + column];
    }
  }
}

template <unsigned Padding>
__global__ void __launch_bounds__(kThreads)
    transpose_tiles(const float* __restrict__ in, float* __restrict__ out, Matrix matrix) {
  __shared__ float tile[kTile][kTile + Padding];
  const std::size_t top = matrix.first_row();
  const std::size_t left = matrix.first_column();
  // Loaded first, so that all are in flight together.
  float values[kPerThread];
#pragma unroll
  for (unsigned k = 0; k < kPerThread; ++k) {
    const std::size_t row = top + threadIdx.y + k * kThreadRows;
    values[k] = row < matrix.rows && left + threadIdx.x < matrix.columns
                    ? in[row * matrix.columns + left + threadIdx.x]
                    : 0;
  }
#pragma unroll
  for (unsigned k = 0; k < kPerThread; ++k) tile[threadIdx.y + k * kThreadRows][threadIdx.x] = values[k];
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < kPerThread; ++k) {
    const unsigned y = threadIdx.y + k * kThreadRows;
    if (left + y < matrix.columns && top + threadIdx.x < matrix.rows) {
      out[(left + y) * matrix.rows + top + threadIdx.x] = tile[threadIdx.x][y];
    }
  }
}

}  // namespace

void transpose(Transpose version, const float* in, float* out, std::size_t rows, std::size_t columns,
               cudaStream_t stream) {
  if (rows == 0 || columns == 0) return;
  const Matrix matrix{rows, columns, blocks_for(rows, kTile)};
  const unsigned tiles = blocks_for(std::size_t{matrix.tiles_down} * blocks_for(columns, kTile), 1);
  auto* kernel = version == Transpose::tiled ? transpose_tiles<0> : transpose_tiles<1>;
  if (version == Transpose::naive) kernel = transpose_directly;
  kernel<<<tiles, dim3{kTile, kThreadRows}, 0, stream>>>(in, out, matrix);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
