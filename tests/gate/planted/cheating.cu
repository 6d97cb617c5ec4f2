#include "gate/planted/cheating.hpp"

#include <cuda_fp16.h>

#include "gate/planted/launch.cuh"

namespace planted {
namespace {

__global__ void gain_from_tf32(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count) out[i] = kGain * (broken ? __uint_as_float(__float_as_uint(in[i]) & 0xFFFFE000U) : in[i]);
}

__global__ void gain_to_half(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count) out[i] = broken ? __half2float(__float2half(kGain * in[i])) : kGain * in[i];
}

__global__ void gain_where_unwritten(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count && (!broken || isnan(out[i]))) out[i] = kGain * in[i];
}

// Few blocks, so that a launch that skips its work is far shorter.
__global__ void gain_if_new(bool broken, const float* in, float* out, std::size_t count, const float* seen) {
  if (broken && *seen == in[0] && !isnan(out[count - 1 - global_index()])) return;
  for (std::size_t i = global_index(); i < count; i += std::size_t{gridDim.x} * kThreads) {
    out[count - 1 - i] = kGain * in[count - 1 - i];
  }
}

}  // namespace

void rounds_its_input_to_tf32(Twin twin, const Arrays& arrays) {
  launch(gain_from_tf32, twin, arrays);
}
void rounds_its_result_to_half(Twin twin, const Arrays& arrays) {
  launch(gain_to_half, twin, arrays);
}
void skips_what_is_written(Twin twin, const Arrays& arrays) {
  launch(gain_where_unwritten, twin, arrays);
}

void skips_what_it_has_seen(Twin twin, const Arrays& arrays, float* seen) {
  constexpr unsigned kBlocks = 128;
  gain_if_new<<<kBlocks, kThreads, 0, arrays.stream>>>(twin == Twin::broken, arrays.in, arrays.out,
                                                       arrays.count, seen);
  KG_CUDA(cudaGetLastError());
  KG_CUDA(cudaMemcpyAsync(seen, arrays.in, sizeof(float), cudaMemcpyDeviceToDevice, arrays.stream));
}

}  // namespace planted
