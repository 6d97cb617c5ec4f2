#pragma once

#include <cstddef>

#include "common/launch_shape.hpp"

namespace kernels {

inline constexpr unsigned kMapThreads = 256;
inline constexpr unsigned kFloatsPerVector = 4;

// The launch of map_floats: a thread for each vector.
inline LaunchShape map_shape(std::size_t count) {
  return {blocks_for(count, std::size_t{kMapThreads} * kFloatsPerVector), kMapThreads};
}

}  // namespace kernels
