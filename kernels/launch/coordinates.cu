#include <algorithm>

#include "common/index.cuh"
#include "kernelgate/cuda/error.hpp"
#include "launch/launch.hpp"

namespace kernels {
namespace {

__global__ void __launch_bounds__(1024) code_each_cell(std::uint32_t* out, Extent extent) {
  const std::size_t x = global_index();
  if (x >= extent.x) return;
  for (std::size_t z = blockIdx.z * blockDim.z + threadIdx.z; z < extent.z; z += gridDim.z * blockDim.z) {
    for (std::size_t y = blockIdx.y * blockDim.y + threadIdx.y; y < extent.y; y += gridDim.y * blockDim.y) {
      out[(z * extent.y + y) * extent.x + x] =
          static_cast<std::uint32_t>(x + kCodePerRow * y + kCodePerPlane * z);
    }
  }
}

}  // namespace

LaunchShape coordinates_shape(Extent extent, dim3 block) {
  // A block of no threads is for check_launch_shape to name.
  const auto blocks = [](std::size_t cells, unsigned threads, std::size_t limit) {
    return static_cast<unsigned>(std::min<std::size_t>(blocks_for(cells, std::max(threads, 1U)), limit));
  };
  const auto& most = kSm75Limits.grid;
  return {{blocks(extent.x, block.x, most[0]), blocks(extent.y, block.y, most[1]),
           blocks(extent.z, block.z, most[2])},
          block};
}

void write_coordinates(std::uint32_t* out, Extent extent, dim3 block, cudaStream_t stream) {
  if (extent.x == 0 || extent.y == 0 || extent.z == 0) return;
  const LaunchShape shape = coordinates_shape(extent, block);
  check_launch(reinterpret_cast<const void*>(code_each_cell), shape);
  code_each_cell<<<shape.grid, shape.block, 0, stream>>>(out, extent);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
