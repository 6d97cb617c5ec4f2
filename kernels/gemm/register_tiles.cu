// Bound by instruction issue: nine in ten instructions of the main loop are multiply-adds. Its speed moves by
// several percent with the schedule and the registers that ptxas picks, so measure every edit.
#include "gemm/problem.cuh"

namespace kernels {
namespace {

constexpr int kTileM = 128;
constexpr int kTileN = 128;
constexpr int kTileK = 8;
constexpr int kThreadM = 16;
constexpr int kThreadN = 8;
constexpr int kLanesM = 4;
constexpr int kLanesN = kWarpSize / kLanesM;
constexpr int kWarpM = kLanesM * kThreadM;
constexpr int kWarpN = kLanesN * kThreadN;
constexpr int kThreads = kTileM / kThreadM * (kTileN / kThreadN);
constexpr int kQuad = kPerVector<float>;

// A tile transposed, so that one 16-byte load gives four rows. The padding spreads the transposing stores.
template <int Rows>
struct alignas(kVectorBytes) Transposed {
  float at[kTileK][Rows + kQuad];
};

struct Stage {
  Transposed<kTileM> a;
  Transposed<kTileN> b;
};

// A thread's share of the next tile. Two lanes read each row.
template <int Rows, bool Aligned>
class Share {
 public:
  __device__ Share(const Matrix<float>& matrix, int first_row) {
#pragma unroll
    for (int i = 0; i < kPasses; ++i) rows_[i] = matrix.row(first_row + own_row(i)) + own_column();
  }

  __device__ void fetch(int depth = kTileK) {
#pragma unroll
    for (int i = 0; i < kPasses; ++i) {
      vectors_[i] = load_vector<Aligned>(rows_[i], depth >= kTileK ? kQuad : depth - own_column());
      rows_[i] += depth;
    }
  }

  __device__ void store(Transposed<Rows>& tile) const {
#pragma unroll
    for (int i = 0; i < kPasses; ++i) {
      const std::uint32_t words[] = {vectors_[i].x, vectors_[i].y, vectors_[i].z, vectors_[i].w};
#pragma unroll
      for (int w = 0; w < kQuad; ++w) tile.at[own_column() + w][own_row(i)] = __uint_as_float(words[w]);
    }
  }

 private:
  static_assert(kTileK == 2 * kQuad && Rows % (kThreads / 2) == 0);
  static constexpr int kPasses = Rows / (kThreads / 2);
  __device__ static int own_row(int pass) { return pass * (kThreads / 2) + threadIdx.x / 2; }
  __device__ static int own_column() { return threadIdx.x % 2 * kQuad; }

  const float* rows_[kPasses];
  uint4 vectors_[kPasses];
};

// A thread's rows, and its columns, come in fours with those of the other lanes between them.
template <int Lanes>
__device__ constexpr int spread(int i) {
  return i / kQuad * Lanes * kQuad + i % kQuad;
}

// Its first row and column in the tile. Neighbouring lanes go in pairs that read the same columns.
__device__ Place own_place() {
  const int warp = threadIdx.x / kWarpSize;
  const int lane = lane_index();
  const int lane_m = lane % 2 + lane / (2 * kLanesN) * 2;
  const int lane_n = lane / 2 % kLanesN;
  return {warp / (kTileN / kWarpN) * kWarpM + lane_m * kQuad,
          warp % (kTileN / kWarpN) * kWarpN + lane_n * kQuad};
}

template <int Lanes, int Count>
__device__ void read_quads(float (&values)[Count], const float* first) {
#pragma unroll
  for (int i = 0; i < Count; i += kQuad) {
    const float4 quad = *reinterpret_cast<const float4*>(first + spread<Lanes>(i));
    values[i] = quad.x;
    values[i + 1] = quad.y;
    values[i + 2] = quad.z;
    values[i + 3] = quad.w;
  }
}

// What a thread multiplies at one depth.
struct Factors {
  float a[kThreadM];
  float b[kThreadN];

  __device__ void read(const Stage& stage, int depth, Place own) {
    read_quads<kLanesM>(a, &stage.a.at[depth][own.row]);
    read_quads<kLanesN>(b, &stage.b.at[depth][own.column]);
  }

  // Back and forth, so that each instruction finds a factor of the one before in the operand cache.
  __device__ void add_to(float (&sums)[kThreadM][kThreadN]) const {
#pragma unroll
    for (int i = 0; i < kThreadM; ++i) {
#pragma unroll
      for (int step = 0; step < kThreadN; ++step) {
        const int j = i % 2 == 0 ? step : kThreadN - 1 - step;
        sums[i][j] = fmaf(a[i], b[j], sums[i][j]);
      }
    }
  }
};

// One float at a time. Vector stores would tie the sums to runs of registers whose banks clash with the
// factors'.
__device__ void write(const float (&sums)[kThreadM][kThreadN], const Operands<float>& operands, Place first) {
#pragma unroll
  for (int i = 0; i < kThreadM; ++i) {
    const int row = first.row + spread<kLanesM>(i);
#pragma unroll
    for (int j = 0; j < kThreadN; j += kQuad) {
      const int column = first.column + spread<kLanesN>(j);
#pragma unroll
      for (int w = 0; w < kQuad; ++w) {
        if (operands.contains(row, column + w)) operands.at(row, column + w) = sums[i][j + w];
      }
    }
  }
}

template <bool Aligned>
__global__ void __launch_bounds__(kThreads, 2) multiply_register_tiles(Operands<float> operands) {
  __shared__ Stage stages[2];
  const Place tile = place_of_block<kTileM, kTileN>(operands);
  const Place own = own_place();

  Share<kTileM, Aligned> a{operands.a, tile.row};
  Share<kTileN, Aligned> b{operands.b, tile.column};
  // The ragged tile comes first, so that the loop needs no guard.
  const int first_depth = (operands.depth() - 1) % kTileK + 1;
  a.fetch(first_depth);
  b.fetch(first_depth);
  a.store(stages[0].a);
  b.store(stages[0].b);
  if (operands.depth() > kTileK) {
    a.fetch();
    b.fetch();
  }
  __syncthreads();

  float sums[kThreadM][kThreadN]{};
  Factors factors[2];
  factors[0].read(stages[0], 0, own);
  int stage = 0;
#pragma unroll 1
  for (int left = operands.depth(); left > 0; left -= kTileK) {
#pragma unroll
    for (int depth = 0; depth < kTileK; ++depth) {
      // The change of stage comes one depth early, so that the last multiplications cover the first reads.
      if (depth == kTileK - 1) {
        stage ^= 1;
        a.store(stages[stage].a);
        b.store(stages[stage].b);
        // Here, because ptxas moves loads at the top of the loop down to just before their use.
        if (left > 2 * kTileK) {
          a.fetch();
          b.fetch();
        }
        __syncthreads();
      }
      factors[(depth + 1) % 2].read(stages[stage], (depth + 1) % kTileK, own);
      factors[depth % 2].add_to(sums);
    }
  }
  write(sums, operands, {tile.row + own.row, tile.column + own.column});
}

}  // namespace

void gemm_register_tiles(const Gemm<float>& problem, cudaStream_t stream) {
  if (!has_work(problem.shape)) return;
  const auto kernel =
      inputs_are_aligned(problem) ? multiply_register_tiles<true> : multiply_register_tiles<false>;
  kernel<<<tiles_of(problem.shape, kTileM, kTileN), kThreads, 0, stream>>>(Operands{problem});
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
