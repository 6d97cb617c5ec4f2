#include "gemm/problem.cuh"

namespace kernels {
namespace {

constexpr int kTile = 32;
constexpr int kThreads = kTile * kTile;

__global__ void __launch_bounds__(kThreads) multiply_shared_tiles(Operands<float> operands) {
  __shared__ float a[kTile][kTile];
  // A warp reads down a column, so the padding spreads it over the banks.
  __shared__ float b[kTile][kTile + 1];
  const Place tile = place_of_block<kTile, kTile>(operands);
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const float* a_row = operands.a.row(tile.row + y);
  const float* b_row = operands.b.row(tile.column + y);

  float sum = 0;
  for (int first = 0; first < operands.depth(); first += kTile) {
    const bool inside = first + x < operands.depth();
    a[y][x] = inside ? a_row[first + x] : 0;
    b[y][x] = inside ? b_row[first + x] : 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kTile; ++i) sum = fmaf(a[y][i], b[x][i], sum);
    __syncthreads();
  }
  if (operands.contains(tile.row + y, tile.column + x)) operands.at(tile.row + y, tile.column + x) = sum;
}

}  // namespace

void gemm_shared_tiles(const Gemm<float>& problem, cudaStream_t stream) {
  if (!has_work(problem.shape)) return;
  multiply_shared_tiles<<<tiles_of(problem.shape, kTile, kTile), dim3{kTile, kTile}, 0, stream>>>(
      Operands{problem});
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
