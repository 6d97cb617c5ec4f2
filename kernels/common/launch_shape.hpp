// Launch shapes, and the limits that they must keep.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>

namespace kernels {

struct LaunchShape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;  // static and dynamic
  unsigned registers = 0;        // per thread
};

struct DeviceLimits {
  std::array<std::size_t, 3> grid;
  std::array<std::size_t, 3> block;
  std::size_t threads_per_block;
  std::size_t threads_per_sm;
  std::size_t shared_bytes_per_block;  // with the opt-in for more than 48 KB
  std::size_t registers_per_block;
};

// A T4's. A newer card that runs the sm_75 build through PTX would not enforce them.
inline constexpr DeviceLimits kSm75Limits{
    {2147483647, 65535, 65535}, {1024, 1024, 64}, 1024, 1024, 65536, 65536};

DeviceLimits current_device_limits();

// Throws std::invalid_argument that names the limit broken. `resident_blocks` must fit on one SM together.
void check_launch_shape(const LaunchShape& shape, const DeviceLimits& limits, unsigned resident_blocks = 1);

// The same for a kernel on the current device, with the kernel's own registers and static shared memory.
void check_launch(const void* kernel, LaunchShape shape);

// Enough blocks for `count` items. Throws std::length_error if one grid dimension cannot hold that many.
unsigned blocks_for(std::size_t count, std::size_t per_block);

}  // namespace kernels
