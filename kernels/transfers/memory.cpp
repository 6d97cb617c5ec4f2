#include <cstdint>
#include <limits>

#include "kernelgate/cuda/device.hpp"
#include "transfers/transfers.hpp"

namespace kernels {
namespace {

cudaMemLocation this_device() {
  return {.type = cudaMemLocationTypeDevice, .id = kg::current_device()};
}

}  // namespace

void negate_from_host(const float* host, float* out, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  KG_CUDA(cudaMemcpyAsync(out, host, count * sizeof(float), cudaMemcpyHostToDevice, stream));
  negate(out, out, count, stream);
}

ManagedArray::ManagedArray(std::size_t count) : bytes_(count * sizeof(float)) {
  kg::require(kg::device_attribute(cudaDevAttrConcurrentManagedAccess) != 0,
              "this device cannot prefetch unified memory");
  void* data = nullptr;
  if (count != 0) KG_CUDA(cudaMallocManaged(&data, bytes_, cudaMemAttachGlobal));
  data_.reset(static_cast<float*>(data));
}

void ManagedArray::prefetch(cudaMemLocation location, cudaStream_t stream) const {
  if (bytes_ == 0) return;
#if CUDART_VERSION >= 13000
  KG_CUDA(cudaMemPrefetchAsync(data(), bytes_, location, 0, stream));
#else
  KG_CUDA(cudaMemPrefetchAsync_v2(data(), bytes_, location, 0, stream));
#endif
}

void ManagedArray::prefetch_to_device(cudaStream_t stream) const {
  prefetch(this_device(), stream);
}

void ManagedArray::prefetch_to_host(cudaStream_t stream) const {
  prefetch({.type = cudaMemLocationTypeHost}, stream);
}

void copy_through_malloc(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  const kg::DeviceBuffer<float> temporary{count};
  negate(in, temporary.data(), count, stream);
  negate(temporary.data(), out, count, stream);
  KG_CUDA(cudaStreamSynchronize(stream));
}

MemoryPool::MemoryPool() {
  kg::require(kg::device_attribute(cudaDevAttrMemoryPoolsSupported) != 0, "this device has no memory pools");
  const cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned, .location = this_device()};
  cudaMemPool_t pool = nullptr;
  KG_CUDA(cudaMemPoolCreate(&pool, &properties));
  pool_.reset(pool);
  // By default a pool gives its memory back at every synchronisation, and is then no faster than cudaMalloc.
  std::uint64_t keep_everything = std::numeric_limits<std::uint64_t>::max();
  KG_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
}

void MemoryPool::copy_through(const float* in, float* out, std::size_t count, cudaStream_t stream) const {
  if (count == 0) return;
  void* memory = nullptr;
  KG_CUDA(cudaMallocFromPoolAsync(&memory, count * sizeof(float), pool_.get(), stream));
  const auto free_in_order = [stream](float* data) {
    kg::check_cuda_release(cudaFreeAsync(data, stream), "cudaFreeAsync");
  };
  const std::unique_ptr<float, decltype(free_in_order)> temporary{static_cast<float*>(memory), free_in_order};
  negate(in, temporary.get(), count, stream);
  negate(temporary.get(), out, count, stream);
}

}  // namespace kernels
