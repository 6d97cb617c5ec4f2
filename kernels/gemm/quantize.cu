#include "common/launch_shape.hpp"
#include "common/reduce.cuh"
#include "gemm/problem.cuh"

namespace kernels {
namespace {

constexpr int kThreads = 256;
constexpr float kLargestLevel = 127;

// A block for each row. The divisions are exactly rounded, so the CPU gets the same integers.
__global__ void __launch_bounds__(kThreads)
    quantize_each_row(const float* __restrict__ in, QuantizedRows out, std::size_t columns) {
  in += blockIdx.x * columns;
  float most = 0;
  for (std::size_t i = threadIdx.x; i < columns; i += kThreads) most = fmaxf(most, fabsf(in[i]));
  const float scale = __fdiv_rn(block_reduce(most, Max{}), kLargestLevel);
  if (threadIdx.x == 0) out.scales[blockIdx.x] = scale;

  for (std::size_t i = threadIdx.x; i < columns; i += kThreads) {
    // A subnormal scale is so coarse that the largest element can come out above the largest level.
    const float level = scale == 0 ? 0 : fminf(fmaxf(__fdiv_rn(in[i], scale), -kLargestLevel), kLargestLevel);
    out.values[blockIdx.x * columns + i] = static_cast<std::int8_t>(__float2int_rn(level));
  }
}

__global__ void __launch_bounds__(kThreads)
    scale_back(QuantizedScratch scratch, float* __restrict__ c, std::size_t columns) {
  const std::size_t first = blockIdx.x * columns;
  const float row_scale = scratch.a.scales[blockIdx.x];
#pragma unroll 4
  for (std::size_t i = threadIdx.x; i < columns; i += kThreads) {
    c[first + i] =
        static_cast<float>(__ldg(scratch.sums + first + i)) * row_scale * __ldg(scratch.b.scales + i);
  }
}

}  // namespace

void quantize_rows(const float* in, const QuantizedRows& out, std::size_t rows, std::size_t columns,
                   cudaStream_t stream) {
  if (rows == 0) return;
  quantize_each_row<<<blocks_for(rows, 1), kThreads, 0, stream>>>(in, out, columns);
  KG_CUDA(cudaGetLastError());
}

void gemm_quantized(const Gemm<float>& problem, const QuantizedScratch& scratch, cudaStream_t stream) {
  if (!has_tensor_core_work<std::int8_t>(problem.shape)) return;
  const auto [m, n, k] = problem.shape;
  quantize_rows(problem.a, scratch.a, m, k, stream);
  quantize_rows(problem.b, scratch.b, n, k, stream);
  gemm_tensor_cores<std::int8_t>({scratch.a.values, scratch.b.values, scratch.sums, problem.shape}, stream);
  scale_back<<<blocks_for(m, 1), kThreads, 0, stream>>>(scratch, problem.c, n);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
