#include "common/launch_shape.hpp"
#include "streams/streams.hpp"

namespace kernels {
namespace {

constexpr unsigned kTile = 16;

__global__ void __launch_bounds__(kTile* kTile) multiply_tiles(Product matrices, unsigned tiles_across) {
  __shared__ float left[kTile][kTile];
  __shared__ float right[kTile][kTile];
  const std::size_t width = matrices.width;
  const std::size_t row = std::size_t{blockIdx.x / tiles_across} * kTile + threadIdx.y;
  const std::size_t column = std::size_t{blockIdx.x % tiles_across} * kTile + threadIdx.x;
  float sum = 0;
  for (std::size_t first = 0; first < width; first += kTile) {
    left[threadIdx.y][threadIdx.x] = row < matrices.rows && first + threadIdx.x < width
                                         ? matrices.left[row * width + first + threadIdx.x]
                                         : 0;
    right[threadIdx.y][threadIdx.x] = column < width && first + threadIdx.y < width
                                          ? matrices.right[(first + threadIdx.y) * width + column]
                                          : 0;
    __syncthreads();
    for (unsigned k = 0; k < kTile; ++k) sum = fmaf(left[threadIdx.y][k], right[k][threadIdx.x], sum);
    __syncthreads();
  }
  if (row < matrices.rows && column < width) matrices.product[row * width + column] = sum;
}

}  // namespace

void multiply(const Product& matrices, cudaStream_t stream) {
  if (matrices.rows == 0 || matrices.width == 0) return;
  const unsigned tiles_across = blocks_for(matrices.width, kTile);
  const unsigned tiles = blocks_for(std::size_t{blocks_for(matrices.rows, kTile)} * tiles_across, 1);
  multiply_tiles<<<tiles, dim3{kTile, kTile}, 0, stream>>>(matrices, tiles_across);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
