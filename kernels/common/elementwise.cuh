// out[i] = operation(in[i]) at the speed of a copy: 16-byte accesses, any alignment, any length, in place or
// not.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/elementwise.hpp"
#include "common/index.cuh"
#include "kernelgate/cuda/error.hpp"

namespace kernels {

// `head` elements come before the output's first 16-byte boundary. They and the tail are done one at a time.
template <class Operation, bool InputAligned>
__global__ void __launch_bounds__(kMapThreads)
    map_vectors(const float* in, float* out, std::size_t count, unsigned head, Operation operation) {
  const std::size_t thread = global_index();
  const std::size_t vectors = (count - head) / kFloatsPerVector;
  if (thread < vectors) {
    const std::size_t first = head + thread * kFloatsPerVector;
    const float4 x = InputAligned ? *reinterpret_cast<const float4*>(in + first)
                                  : float4{in[first], in[first + 1], in[first + 2], in[first + 3]};
    *reinterpret_cast<float4*>(out + first) = {operation(x.x), operation(x.y), operation(x.z),
                                               operation(x.w)};
  }
  if (thread >= kFloatsPerVector) return;
  if (thread < head) out[thread] = operation(in[thread]);
  const std::size_t tail = head + vectors * kFloatsPerVector + thread;
  if (tail < count) out[tail] = operation(in[tail]);
}

inline std::size_t floats_to_boundary(const float* pointer) {
  return (sizeof(float4) - reinterpret_cast<std::uintptr_t>(pointer) % sizeof(float4)) / sizeof(float) %
         kFloatsPerVector;
}

template <class Operation>
void map_floats(const float* in, float* out, std::size_t count, Operation operation, cudaStream_t stream) {
  if (count == 0) return;
  const auto head = static_cast<unsigned>(std::min(floats_to_boundary(out), count));
  const auto kernel = floats_to_boundary(in) == floats_to_boundary(out) ? map_vectors<Operation, true>
                                                                        : map_vectors<Operation, false>;
  const LaunchShape shape = map_shape(count);
  kernel<<<shape.grid, shape.block, 0, stream>>>(in, out, count, head, operation);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
