#include "common/index.cuh"
#include "common/launch_shape.hpp"
#include "graphs/steps.hpp"

namespace kernels::graph_steps {
namespace {

__global__ void __launch_bounds__(kThreads) amplify_kernel(Arguments step) {
  const std::size_t i = global_index();
  if (i < step.n) step.out[i] = step.gain * step.first[i];
}

template <bool Highest>
__global__ void __launch_bounds__(kThreads) window_kernel(Arguments step) {
  constexpr std::size_t kRadius = MidrangeFilter::kRadius;
  const std::size_t i = global_index();
  if (i >= step.n) return;
  float extreme = step.first[i];
  for (std::size_t distance = 1; distance <= kRadius; ++distance) {
    const float left = step.first[i >= distance ? i - distance : i];
    const float right = step.first[i + distance < step.n ? i + distance : i];
    extreme = Highest ? fmaxf(extreme, fmaxf(left, right)) : fminf(extreme, fminf(left, right));
  }
  step.out[i] = extreme;
}

__global__ void __launch_bounds__(kThreads) mean_kernel(Arguments step) {
  const std::size_t i = global_index();
  if (i < step.n) step.out[i] = 0.5F * (step.first[i] + step.second[i]);
}

}  // namespace

Pass pass_of(const MidrangeFilter& filter, unsigned pass) {
  const std::size_t n = filter.n;
  float* amplified = filter.scratch;
  float* highest = amplified + n;
  float* lowest = highest + n;
  return {{amplify_kernel, {pass == 0 ? filter.in : filter.out, nullptr, amplified, n, filter.gain}},
          {window_kernel<true>, {amplified, nullptr, highest, n, 1}},
          {window_kernel<false>, {amplified, nullptr, lowest, n, 1}},
          {mean_kernel, {highest, lowest, filter.out, n, 1}}};
}

unsigned grid_of(std::size_t n) {
  return n == 0 ? 1 : blocks_for(n, kThreads);
}

void launch(const Step& step, cudaStream_t stream) {
  step.kernel<<<grid_of(step.arguments.n), kThreads, 0, stream>>>(step.arguments);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels::graph_steps
