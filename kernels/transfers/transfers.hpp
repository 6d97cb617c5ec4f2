// Ways to get memory, and to get data into it. Each feeds the same kernel, which negates an array.
#pragma once

#include <cstddef>

#include "kernelgate/cuda/handles.hpp"

namespace kernels {

void negate(const float* in, float* out, std::size_t count, cudaStream_t stream);

// Copies from the host and negates. The driver stages pageable memory through a buffer of its own, and the
// call waits for that; pinned memory goes straight over the bus.
void negate_from_host(const float* host, float* out, std::size_t count, cudaStream_t stream);

// Unified memory. Without a prefetch, a kernel pulls each page over when it first faults on it.
class ManagedArray {
 public:
  // Throws kg::Unsupported if the device cannot prefetch.
  explicit ManagedArray(std::size_t count);

  [[nodiscard]] float* data() const { return data_.get(); }
  void prefetch_to_device(cudaStream_t stream) const;
  void prefetch_to_host(cudaStream_t stream) const;

 private:
  void prefetch(cudaMemLocation location, cudaStream_t stream) const;

  std::size_t bytes_;
  kg::Owner<float*, cudaFree> data_;
};

// Both negate twice, through a temporary array.
// cudaMalloc and cudaFree go to the driver each time, and cudaFree waits for the device.
void copy_through_malloc(const float* in, float* out, std::size_t count, cudaStream_t stream);

// Allocating and freeing are ordered on the stream, and the pool keeps its memory between calls.
class MemoryPool {
 public:
  // Throws kg::Unsupported if the device has no pools.
  MemoryPool();
  void copy_through(const float* in, float* out, std::size_t count, cudaStream_t stream) const;

 private:
  kg::Owner<cudaMemPool_t, cudaMemPoolDestroy> pool_;
};

}  // namespace kernels
