#include "common/mma.cuh"
#include "gemm/problem.cuh"

namespace kernels {
namespace {

// Two stages take 48 KB, which a block may have on any card without asking.
constexpr int kTileM = 128;
constexpr int kTileN = 256;
constexpr int kTileVectors = 4;
constexpr int kWarpM = 64;
constexpr int kWarpN = 64;
constexpr int kWarpsAcross = kTileN / kWarpN;
constexpr int kThreads = kTileM / kWarpM * kWarpsAcross * kWarpSize;
constexpr int kFragments = kWarpM / kFragmentRows;
constexpr int kSumsPerFragmentRow = kFragmentRows * kWarpN / kWarpSize;
using TileOfA = SharedTile<kTileM, kTileVectors>;
using TileOfB = SharedTile<kTileN, kTileVectors>;

template <class Tile, class In, bool Aligned>
using Next = std::conditional_t<Aligned, TileInFlight<Tile, kThreads>, TileByElements<Tile, kThreads, In>>;

template <class In>
using Sums = Accumulator<In>[kFragments][kSumsPerFragmentRow];

template <class In>
__device__ void multiply_tiles(Sums<In>& sums, const TileOfA& a, const TileOfB& b, Place own) {
#pragma unroll
  for (int vector = 0; vector < kTileVectors; vector += kFragmentVectors) {
    Fragment left[kFragments];
#pragma unroll
    for (int i = 0; i < kFragments; ++i) {
      left[i] = load_fragment<RowsAre::rows>(a, own.row + i * kFragmentRows, vector);
    }
#pragma unroll
    for (int j = 0; j < kWarpN / kFragmentRows; ++j) {
      const Fragment right = load_fragment<RowsAre::columns>(b, own.column + j * kFragmentRows, vector);
#pragma unroll
      for (int i = 0; i < kFragments; ++i) multiply_fragments<In>(&sums[i][8 * j], left[i], right);
    }
  }
}

template <class In>
__device__ void write(const Sums<In>& sums, const Operands<In>& operands, Place first, bool aligned) {
  using Out = GemmOutput<In>;
  const int columns_left = operands.b.rows - first.column - own_column();
#pragma unroll
  for (int i = 0; i < 2 * kFragments; ++i) {
    const int row = first.row + own_row() + 8 * i;
    if (row >= operands.a.rows) return;
    Out* out = &operands.at(row, first.column + own_column());
#pragma unroll
    for (int column = 0; column < kWarpN; column += 8) {
      const auto* two = &sums[i / 2][column / 2 + i % 2 * 2];
      const Pair<Out> pair = round_pair<Out>(two[0], two[1]);
      if (aligned && column < columns_left) *reinterpret_cast<Pair<Out>*>(out + column) = pair;
      if (!aligned && column < columns_left) out[column] = pair.first;
      if (!aligned && column + 1 < columns_left) out[column + 1] = pair.second;
    }
  }
}

template <class In, bool Aligned>
__global__ void __launch_bounds__(kThreads, 1) multiply_by_mma(Operands<In> operands, bool c_aligned) {
  constexpr int kTileK = kTileVectors * kPerVector<In>;
  __shared__ TileOfA a[2];
  __shared__ TileOfB b[2];
  const Place tile = place_of_block<kTileM, kTileN>(operands);
  const int warp = threadIdx.x / kWarpSize;
  const Place own{warp / kWarpsAcross * kWarpM, warp % kWarpsAcross * kWarpN};

  Next<TileOfA, In, Aligned> next_a;
  Next<TileOfB, In, Aligned> next_b;
  next_a.fetch(operands.a, tile.row);
  next_b.fetch(operands.b, tile.column);
  Sums<In> sums{};
  // One barrier a step is enough: a warp that fills a stage has seen every warp leave it, a step ago.
  for (int first = 0, stage = 0; first < operands.depth(); first += kTileK, stage ^= 1) {
    next_a.store(a[stage]);
    next_b.store(b[stage]);
    next_a.fetch(operands.a, tile.row, first + kTileK);
    next_b.fetch(operands.b, tile.column, first + kTileK);
    __syncthreads();
    multiply_tiles<In>(sums, a[stage], b[stage], own);
  }
  write(sums, operands, {tile.row + own.row, tile.column + own.column}, c_aligned);
}

}  // namespace

template <class In>
void gemm_mma(const Gemm<In>& problem, cudaStream_t stream) {
  if (!has_tensor_core_work<In>(problem.shape)) return;
  const auto kernel = inputs_are_aligned(problem) ? multiply_by_mma<In, true> : multiply_by_mma<In, false>;
  kernel<<<tiles_of(problem.shape, kTileM, kTileN), kThreads, 0, stream>>>(
      Operands{problem}, rows_are_aligned(problem.c, problem.shape.n));
  KG_CUDA(cudaGetLastError());
}

#define KERNELS_INSTANTIATE(In) template void gemm_mma(const Gemm<In>&, cudaStream_t);
KERNELS_FOR_TENSOR_CORE_TYPES(KERNELS_INSTANTIATE)

}  // namespace kernels
