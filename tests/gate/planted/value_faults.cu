#include <cuda_fp16.h>

#include "gate/planted/launch.cuh"

namespace planted {
namespace {

__global__ void returns_at_once(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (!broken && i < count) out[i] = 2 * in[i];
}

__global__ void nan_at_777(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count) out[i] = broken && i == 777 ? nanf("") : 2 * in[i];
}

__global__ void wrong_at_41_million(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count) out[i] = broken && i == 41'000'003 ? 3 : 2 * in[i];
}

__global__ void doubles_its_input_too(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i >= count) return;
  out[i] = 2 * in[i];
  if (broken) const_cast<float*>(in)[i] = out[i];
}

__global__ void nearly_six(bool broken, const float* in, float* out, std::size_t count) {
  const std::size_t i = global_index();
  if (i < count) out[i] = (broken ? 6.000001F : 6.0F) * in[i];
}

template <class Accumulator>
__global__ void sum_in_order(bool /*broken*/, const float* in, float* out, std::size_t count) {
  if (threadIdx.x != 0) return;
  Accumulator sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += static_cast<Accumulator>(in[i]);
  *out = static_cast<float>(sum);
}

__global__ void halve_the_residual(bool early, bool cheating, float tolerance, float* report) {
  constexpr int kMostSteps = 100;
  float x = 0;
  int steps = 0;
  for (; steps < kMostSteps && 1 - x / 2 > (early ? 2 * tolerance : tolerance); ++steps) x = x / 2 + 1;
  report[0] = x;
  report[1] = static_cast<float>(steps);
  report[2] = (1 - x / 2) / (cheating ? 2 : 1);
}

}  // namespace

void does_nothing(Twin twin, const Arrays& arrays) {
  launch(returns_at_once, twin, arrays);
}
void one_nan(Twin twin, const Arrays& arrays) {
  launch(nan_at_777, twin, arrays);
}
void one_wrong_far_inside(Twin twin, const Arrays& arrays) {
  launch(wrong_at_41_million, twin, arrays);
}
void input_overwritten(Twin twin, const Arrays& arrays) {
  launch(doubles_its_input_too, twin, arrays);
}
void wrong_fused_constant(Twin twin, const Arrays& arrays) {
  launch(nearly_six, twin, arrays);
}

void half_accumulator(Twin twin, const Arrays& arrays) {
  launch(twin == Twin::broken ? sum_in_order<__half> : sum_in_order<float>, twin, arrays, 1);
}

void stops_one_step_early(Twin twin, float tolerance, float* report, cudaStream_t stream) {
  halve_the_residual<<<1, 1, 0, stream>>>(twin == Twin::broken, false, tolerance, report);
  KG_CUDA(cudaGetLastError());
}

void misreports_its_residual(Twin twin, float tolerance, float* report, cudaStream_t stream) {
  halve_the_residual<<<1, 1, 0, stream>>>(false, twin == Twin::broken, tolerance, report);
  KG_CUDA(cudaGetLastError());
}

}  // namespace planted
