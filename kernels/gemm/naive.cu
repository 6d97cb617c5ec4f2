#include "gemm/problem.cuh"

namespace kernels {
namespace {

// Narrow, because each column that a warp spans is another row of b, and so another cache line for each load.
constexpr int kTileM = 32;
constexpr int kTileN = 8;
constexpr int kThreads = kTileM * kTileN;

__global__ void __launch_bounds__(kThreads) multiply_naively(Operands<float> operands) {
  const Place tile = place_of_block<kTileM, kTileN>(operands);
  const int row = tile.row + threadIdx.y;
  const int column = tile.column + threadIdx.x;
  if (!operands.contains(row, column)) return;
  const float* a = operands.a.row(row);
  const float* b = operands.b.row(column);
  float sum = 0;
  for (int i = 0; i < operands.depth(); ++i) sum = fmaf(a[i], b[i], sum);
  operands.at(row, column) = sum;
}

}  // namespace

void gemm_naive(const Gemm<float>& problem, cudaStream_t stream) {
  if (!has_work(problem.shape)) return;
  multiply_naively<<<tiles_of(problem.shape, kTileM, kTileN), dim3{kTileN, kTileM}, 0, stream>>>(
      Operands{problem});
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
