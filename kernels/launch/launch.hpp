// What a launch must respect, and what it costs. The limits themselves are in common/launch_shape.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/launch_shape.hpp"

namespace kernels {

struct Extent {
  std::size_t x;
  std::size_t y = 1;
  std::size_t z = 1;
};

// Writes each cell's coordinate_code, x fastest, with blocks of one, two or three dimensions. Throws
// std::invalid_argument, naming the limit, if the device cannot launch such a block.
void write_coordinates(std::uint32_t* out, Extent extent, dim3 block, cudaStream_t stream);

// grid.y and grid.z end at 65,535. Past that, blocks take several rows or planes.
LaunchShape coordinates_shape(Extent extent, dim3 block);

inline constexpr std::uint32_t kCodePerRow = 1'000'003;
inline constexpr std::uint32_t kCodePerPlane = 2'654'435'761;

inline std::uint32_t coordinate_code(Extent cell) {
  return static_cast<std::uint32_t>(cell.x + kCodePerRow * cell.y + kCodePerPlane * cell.z);
}

// Adds its number to each of many short segments. The work is far shorter than a launch.
//   one by one  a launch for each segment; captured in a graph, the host pays for only one
//   batched     one launch for all
struct Segments {
  const float* in;
  float* out;
  unsigned count;
  unsigned length;
};

void number_segments_one_by_one(const Segments& segments, cudaStream_t stream);
void number_segments_batched(const Segments& segments, cudaStream_t stream);

// Kernels that nothing else uses, so that the first launch of each pays for loading it. Each writes
// out[which] = which.
inline constexpr unsigned kUnusedKernels = 7;
void launch_unused_kernel(unsigned which, unsigned* out, cudaStream_t stream);

}  // namespace kernels
