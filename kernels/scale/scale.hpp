// Doubles every element. `in` and `out` may be the same array.
//
//   textbook  one thread for each element, behind an index guard
//   tuned     16 bytes for each thread, which keeps enough loads in flight to fill the memory bus
#pragma once

#include <cstddef>

#include "common/launch_shape.hpp"

namespace kernels {

void scale_textbook(const float* in, float* out, std::size_t count, cudaStream_t stream);
void scale_tuned(const float* in, float* out, std::size_t count, cudaStream_t stream);

inline constexpr unsigned kScaleThreads = 256;

inline LaunchShape scale_textbook_shape(std::size_t count) {
  return {blocks_for(count, kScaleThreads), kScaleThreads};
}

// Launches as scale_textbook does, but writes each element's block and thread, and adds the threads that the
// guard turned away to `idle_threads`.
void trace_scale_owners(unsigned* blocks, unsigned* threads, unsigned* idle_threads, std::size_t count,
                        cudaStream_t stream);

// Exact, short of float's overflow.
inline double scale_reference(float value) {
  return 2.0 * value;
}

}  // namespace kernels
