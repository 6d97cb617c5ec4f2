#include "gate/planted/launch.cuh"

namespace planted {
namespace {

__global__ void double_each(bool /*broken*/, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count) out[i] = 2 * in[i];
}

__global__ void reverse_block(bool broken, const float* in, float* out, std::size_t /*count*/) {
  __shared__ volatile float tile[kThreads];
  tile[threadIdx.x] = in[global_index()];
  if (!broken) __syncthreads();
  out[global_index()] = tile[kThreads - 1 - threadIdx.x];
}

__global__ void add_to_total(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i >= count) return;
  if (broken) {
    *out += in[i];
  } else {
    atomicAdd(out, in[i]);
  }
}

__global__ void sum_through_shared(bool broken, const float* in, float* out, std::size_t count) {
  __shared__ float partial[kThreads];
  if (!broken) partial[threadIdx.x] = 0;
  for (std::size_t i = threadIdx.x; i < count; i += kThreads) {
    static_cast<volatile float*>(partial)[threadIdx.x] += in[i];
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  float sum = 0;
  for (const float value : partial) sum += value;
  *out = sum;
}

void clear_total(const Arrays& arrays) {
  KG_CUDA(cudaMemsetAsync(arrays.out, 0, sizeof(float), arrays.stream));
}

}  // namespace

void missing_barrier(Twin twin, const Arrays& arrays) {
  launch(reverse_block, twin, arrays);
}
void uninitialised_shared(Twin twin, const Arrays& arrays) {
  launch(sum_through_shared, twin, arrays, 1);
}

void non_atomic_sum(Twin twin, const Arrays& arrays) {
  clear_total(arrays);
  launch(add_to_total, twin, arrays);
}

void accumulator_not_cleared(Twin twin, const Arrays& arrays) {
  if (twin == Twin::correct) clear_total(arrays);
  launch(add_to_total, Twin::correct, arrays);
}

void wrong_stream(Twin twin, const Arrays& arrays) {
  launch(double_each, twin,
         {arrays.in, arrays.out, arrays.count, twin == Twin::broken ? nullptr : arrays.stream});
}

void ignored_launch_error(Twin twin, const Arrays& arrays) {
  const unsigned threads = twin == Twin::broken ? 2048 : 1024;
  double_each<<<kernels::blocks_for(arrays.count, threads), threads, 0, arrays.stream>>>(
      false, arrays.in, arrays.out, arrays.count);
}

void waits_inside_capture(Twin twin, const Arrays& arrays) {
  launch(double_each, twin, arrays);
  if (twin == Twin::broken) KG_CUDA(cudaStreamSynchronize(arrays.stream));
}

}  // namespace planted
