// Loads run ahead at both levels: tiles are on their way to shared memory, and the next step's fragments on
// their way to registers, while the Tensor Cores work on this step's. Without cp.async, as on sm_75, each
// tile crosses the path to L1 and shared memory twice, and that path is then the limit.
#include "common/compiled.hpp"
#include "common/mma.cuh"
#include "common/tile_loaders.cuh"
#include "gemm/problem.cuh"
#include "kernelgate/resources.hpp"

namespace kernels {
namespace {

constexpr int kTileM = 128;
constexpr int kTileN = 256;
constexpr int kTileVectors = 4;
constexpr int kSteps = kTileVectors / kStepVectors;
constexpr int kWarpM = 64;
constexpr int kWarpN = 64;
constexpr int kWarpsAcross = kTileN / kWarpN;
constexpr int kWarps = kTileM / kWarpM * kWarpsAcross;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kStrips = kWarpM / kFragmentRows;
using TileOfA = SharedTile<kTileM, kTileVectors>;
using TileOfB = SharedTile<kTileN, kTileVectors>;

template <class In>
using Sums = Accumulator<In>[kStrips][kFragmentRows * kWarpN / kWarpSize];

struct Stage {
  TileOfA a;
  TileOfB b;
};

// Four stages fit every card that has cp.async, and two fit a T4.
__host__ __device__ constexpr int stages_for(int architecture, bool aligned) {
  return aligned && has_async_copies(architecture) ? 4 : 2;
}

// Takes the block through the depth of the product, a stage at a time.
template <class In, bool Aligned>
class Pipeline {
 public:
  static constexpr int kStages = stages_for(kArchitecture, Aligned);
  static constexpr int kTileK = kTileVectors * kPerVector<In>;

  __device__ Pipeline(const Operands<In>& operands, Place tile) : operands_(operands), tile_(tile) {
#pragma unroll
    for (int index = 0; index < kStages - 1; ++index) fetch(index);
  }

  // The next stage. The warp must have loaded all that it needs of the last, whose buffer is filled anew.
  __device__ const Stage& advance() {
    const int last = current_;
    current_ = (current_ + 1) % kStages;
    constexpr int kLaterFetches = 2 * (kStages - 2);
    a_.template land<kLaterFetches>(stage(current_).a);
    b_.template land<kLaterFetches>(stage(current_).b);
    __syncthreads();
    fetch(last);
    return stage(current_);
  }

  // After this, shared memory is free for other uses.
  __device__ static void finish() {
    abandon_fetches();
    __syncthreads();
  }

 private:
  template <class Tile>
  using LoaderOf = std::conditional_t<Aligned, Loader<Tile, kThreads>, ElementLoader<Tile, kThreads, In>>;

  __device__ static Stage& stage(int index) { return dynamic_shared<Stage[kStages]>()[index]; }

  __device__ void fetch(int index) {
    a_.fetch(stage(index).a, operands_.a, tile_.row, fetched_);
    b_.fetch(stage(index).b, operands_.b, tile_.column, fetched_);
    fetched_ += kTileK;
  }

  const Operands<In>& operands_;
  Place tile_;
  LoaderOf<TileOfA> a_;
  LoaderOf<TileOfB> b_;
  unsigned current_ = kStages - 1;
  int fetched_ = 0;
};

// A warp's operands for one step.
struct Step {
  __device__ Step(const Stage& stage, Place own, int index)
      : left(load_fragment<RowsAre::rows, kWarpM>(stage.a, own.row, index * kStepVectors)),
        right(load_fragment<RowsAre::columns, kWarpN>(stage.b, own.column, index * kStepVectors)) {}

  Fragment<kWarpM> left;
  Fragment<kWarpN> right;
};

// A lane's sums lie in pairs. They go through shared memory, so that the warp writes whole lines.
template <class In>
__device__ void write(const Sums<In>& sums, const Operands<In>& operands, Place first, bool aligned) {
  using Out = GemmOutput<In>;
  using Strip = SharedTile<kFragmentRows, kWarpN / kPerVector<Out>>;
  static_assert(sizeof(Strip[kWarps]) <= sizeof(Stage[2]));
  Strip& strip = dynamic_shared<Strip[kWarps]>()[threadIdx.x / kWarpSize];
  const int vector = lane_index() % Strip::kVectors;
  const int column = first.column + vector * kPerVector<Out>;
#pragma unroll
  for (int i = 0; i < kStrips; ++i) {
    Parcel<Out, Strip> parcel;
    parcel.pack(sums[i]);
    parcel.store(strip);
    __syncwarp();
#pragma unroll
    for (int down = 0; down < kFragmentRows; down += kWarpSize / Strip::kVectors) {
      const uint4& results = strip.at(down + lane_index() / Strip::kVectors, vector);
      const int row = first.row + i * kFragmentRows + down + lane_index() / Strip::kVectors;
      if (aligned && operands.contains(row, column))
        *reinterpret_cast<uint4*>(&operands.at(row, column)) = results;
#pragma unroll 1
      for (int j = 0; !aligned && j < kPerVector<Out> && operands.contains(row, column + j); ++j)
        operands.at(row, column + j) = reinterpret_cast<const Out*>(&results)[j];
    }
    __syncwarp();
  }
}

template <class In, bool Aligned>
__global__ void __launch_bounds__(kThreads, 1) multiply_by_mma(Operands<In> operands, bool c_aligned) {
  KERNELGATE_DYNAMIC_SHARED_BYTES(stages_for(kArchitecture, Aligned) * sizeof(Stage));
  const Place tile = place_of_block<kTileM, kTileN>(operands);
  const int warp = threadIdx.x / kWarpSize;
  const Place own{warp / kWarpsAcross * kWarpM, warp % kWarpsAcross * kWarpN};

  Pipeline<In, Aligned> pipeline{operands, tile};
  const Stage* stage = &pipeline.advance();
  Step next{*stage, own, 0};
  Sums<In> sums{};
  // With a whole lap of the stages unrolled, their addresses are constants. A tile that waits in registers
  // does better without that, because the compiler then loads it too late.
  constexpr int kUnrolled = pipeline.kStages > 2 ? pipeline.kStages : 1;
  for (int first = 0; first < operands.depth();) {
#pragma unroll
    for (int i = 0; i < kUnrolled && first < operands.depth(); ++i, first += pipeline.kTileK) {
#pragma unroll
      for (int index = 1; index <= kSteps; ++index) {
        const Step step = next;
        if (index == kSteps) stage = &pipeline.advance();
        next = Step{*stage, own, index % kSteps};
        multiply_fragments<In>(sums, step.left, step.right);
      }
    }
  }
  pipeline.finish();
  write(sums, operands, {tile.row + own.row, tile.column + own.column}, c_aligned);
}

}  // namespace

template <class In>
void gemm_mma(const Gemm<In>& problem, cudaStream_t stream) {
  if (!has_tensor_core_work<In>(problem.shape)) return;
  const bool aligned = inputs_are_aligned(problem);
  const auto kernel = aligned ? multiply_by_mma<In, true> : multiply_by_mma<In, false>;
  const int shared_bytes = stages_for(compiled_architecture(), aligned) * sizeof(Stage);
  KG_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  kernel<<<tiles_of(problem.shape, kTileM, kTileN), kThreads, shared_bytes, stream>>>(
      Operands{problem}, rows_are_aligned(problem.c, problem.shape.n));
  KG_CUDA(cudaGetLastError());
}

#define KERNELS_INSTANTIATE(In) template void gemm_mma(const Gemm<In>&, cudaStream_t);
KERNELS_FOR_TENSOR_CORE_TYPES(KERNELS_INSTANTIATE)

}  // namespace kernels
