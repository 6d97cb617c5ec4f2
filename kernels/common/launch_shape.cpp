#include "common/launch_shape.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>

#include "kernelgate/cuda/device.hpp"

namespace kernels {
namespace {

void check_limit(std::string_view what, std::size_t value, std::size_t limit) {
  if (value > limit) {
    throw std::invalid_argument(fmt::format("{} is {}, above the limit of {}", what, value, limit));
  }
}

void check_extent(std::string_view what, const dim3& extent, const std::array<std::size_t, 3>& limits) {
  const std::array sizes{extent.x, extent.y, extent.z};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const std::string name = fmt::format("{}.{}", what, "xyz"[axis]);
    if (sizes[axis] == 0) throw std::invalid_argument(name + " is 0");
    check_limit(name, sizes[axis], limits[axis]);
  }
}

std::size_t limit(cudaDeviceAttr attribute) {
  return static_cast<std::size_t>(kg::device_attribute(attribute));
}

}  // namespace

DeviceLimits current_device_limits() {
  return {
      .grid = {limit(cudaDevAttrMaxGridDimX), limit(cudaDevAttrMaxGridDimY), limit(cudaDevAttrMaxGridDimZ)},
      .block = {limit(cudaDevAttrMaxBlockDimX), limit(cudaDevAttrMaxBlockDimY),
                limit(cudaDevAttrMaxBlockDimZ)},
      .threads_per_block = limit(cudaDevAttrMaxThreadsPerBlock),
      .threads_per_sm = limit(cudaDevAttrMaxThreadsPerMultiProcessor),
      .shared_bytes_per_block = limit(cudaDevAttrMaxSharedMemoryPerBlockOptin),
      .registers_per_block = limit(cudaDevAttrMaxRegistersPerBlock)};
}

void check_launch_shape(const LaunchShape& shape, const DeviceLimits& limits, unsigned resident_blocks) {
  check_extent("grid", shape.grid, limits.grid);
  check_extent("block", shape.block, limits.block);
  const std::size_t threads = std::size_t{shape.block.x} * shape.block.y * shape.block.z;
  check_limit("threads per block", threads, limits.threads_per_block);
  check_limit("threads per SM", threads * resident_blocks, limits.threads_per_sm);
  check_limit("bytes of shared memory", shape.shared_bytes * resident_blocks, limits.shared_bytes_per_block);
  // Registers go to whole warps, eight for each thread at a time.
  const std::size_t registers =
      std::size_t{blocks_for(threads, 32)} * 32 * blocks_for(shape.registers, 8) * 8;
  check_limit("registers per block", registers, limits.registers_per_block);
}

void check_launch(const void* kernel, LaunchShape shape) {
  cudaFuncAttributes attributes{};
  KG_CUDA(cudaFuncGetAttributes(&attributes, kernel));
  const std::size_t dynamic_bytes = shape.shared_bytes;
  shape.shared_bytes += attributes.sharedSizeBytes;
  shape.registers = static_cast<unsigned>(attributes.numRegs);
  check_launch_shape(shape, current_device_limits());
  check_limit("threads per block, by the kernel's launch bounds,",
              std::size_t{shape.block.x} * shape.block.y * shape.block.z,
              static_cast<std::size_t>(attributes.maxThreadsPerBlock));
  check_limit("bytes of dynamic shared memory, without the kernel's opt-in for more,", dynamic_bytes,
              static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes));
}

unsigned blocks_for(std::size_t count, std::size_t per_block) {
  const std::size_t blocks = count / per_block + (count % per_block != 0 ? 1 : 0);
  if (blocks > kSm75Limits.grid[0]) {
    throw std::length_error(fmt::format("{} items need {} blocks, more than a grid holds", count, blocks));
  }
  return static_cast<unsigned>(blocks);
}

}  // namespace kernels
