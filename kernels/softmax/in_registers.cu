#include <stdexcept>
#include <string>

#include "common/alignment.hpp"
#include "common/launch_shape.hpp"
#include "common/reduce.cuh"
#include "kernelgate/cuda/error.hpp"
#include "softmax/softmax.hpp"

namespace kernels {
namespace {

constexpr int kPerThread = 16;
constexpr int kMostThreads = kLongestRowInRegisters / kPerThread;

template <int Width>
struct alignas(Width * sizeof(float)) Floats {
  float at[Width];
};

// A block for each row, with as many warps as the row needs.
template <int Width>
__global__ void __launch_bounds__(kMostThreads) normalise_in_registers(Softmax problem) {
  constexpr int kAccesses = kPerThread / Width;
  const auto* in = reinterpret_cast<const Floats<Width>*>(problem.in + blockIdx.x * problem.columns);
  auto* out = reinterpret_cast<Floats<Width>*>(problem.out + blockIdx.x * problem.columns);
  const unsigned length = problem.columns / Width;

  Floats<Width> own[kAccesses];
#pragma unroll
  for (int i = 0; i < kAccesses; ++i) {
    for (float& value : own[i].at) value = -INFINITY;
    if (const unsigned place = i * blockDim.x + threadIdx.x; place < length) own[i] = in[place];
  }

  float most = Max::kIdentity;
#pragma unroll
  for (const auto& floats : own) {
    for (const float value : floats.at) most = fmaxf(most, value);
  }
  most = block_reduce(most, Max{});

  float sum = 0;
#pragma unroll
  for (auto& floats : own) {
    for (float& value : floats.at) sum += value = expf(value - most);
  }
  const float share = 1 / block_reduce(sum, Sum{});

#pragma unroll
  for (int i = 0; i < kAccesses; ++i) {
    for (float& value : own[i].at) value *= share;
    if (const unsigned place = i * blockDim.x + threadIdx.x; place < length) out[place] = own[i];
  }
}

}  // namespace

void softmax_in_registers(const Softmax& problem, cudaStream_t stream) {
  if (problem.columns > kLongestRowInRegisters) {
    throw std::invalid_argument("a row of " + std::to_string(problem.columns) +
                                " floats does not fit in registers, which hold " +
                                std::to_string(kLongestRowInRegisters));
  }
  if (problem.rows == 0 || problem.columns == 0) return;
  const bool aligned = rows_are_aligned(problem.in, problem.columns) && rows_are_aligned(problem.out);
  const auto kernel = aligned ? normalise_in_registers<4> : normalise_in_registers<1>;
  const unsigned threads = blocks_for(problem.columns, kPerThread * kWarpSize) * kWarpSize;
  kernel<<<blocks_for(problem.rows, 1), threads, 0, stream>>>(problem);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
