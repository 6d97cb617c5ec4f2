#include "common/index.cuh"
#include "kernelgate/cuda/error.hpp"
#include "scale/scale.hpp"

namespace kernels {
namespace {

__global__ void __launch_bounds__(kScaleThreads) double_each(const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count) out[i] = 2.0F * in[i];
}

__global__ void __launch_bounds__(kScaleThreads)
    write_owners(unsigned* blocks, unsigned* threads, unsigned* idle_threads, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count) {
    blocks[i] = blockIdx.x;
    threads[i] = threadIdx.x;
  } else {
    atomicAdd(idle_threads, 1U);
  }
}

}  // namespace

void scale_textbook(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  const LaunchShape shape = scale_textbook_shape(count);
  double_each<<<shape.grid, shape.block, 0, stream>>>(in, out, count);
  KG_CUDA(cudaGetLastError());
}

void trace_scale_owners(unsigned* blocks, unsigned* threads, unsigned* idle_threads, std::size_t count,
                        cudaStream_t stream) {
  if (count == 0) return;
  const LaunchShape shape = scale_textbook_shape(count);
  write_owners<<<shape.grid, shape.block, 0, stream>>>(blocks, threads, idle_threads, count);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
