// A block stays on its SM and takes one tile of queries after another. Two threads load, and each of the
// other warpgroups attends for 64 of the queries. The exponentials are hidden twice over: a group weighs one
// tile's scores while its product with the tile before runs, and the groups take turns at the Tensor Cores.
#include <algorithm>

#include "attention/scores.cuh"
#include "common/compiled.hpp"
#include "common/wgmma.cuh"
#include "kernelgate/cuda/device.hpp"
#include "kernelgate/resources.hpp"

namespace kernels {
namespace {

// A narrow head has as many exponentials for half the products, so it takes a third group to hide them.
template <int Width>
constexpr int kGroups = Width == 64 ? 3 : 2;
template <int Width>
constexpr int kQueries = kGroups<Width> * kGroupRows;
template <int Width>
constexpr int kAttendingWarps = kGroups<Width> * kWarpsPerGroup;
template <int Width>
constexpr int kThreads = (kGroups<Width> + 1) * kGroupThreads;
constexpr int kKeys = 128;
constexpr int kStages = 2;

// Tiles of queries, keys or values, on their way from the copy engine.
template <int Width, int Rows>
struct Inbox {
  static constexpr int kPanels = Width / kPanelColumns<__half>;
  using Tile = Panel<Rows>[kPanels];

  __device__ void load(unsigned turn, const CUtensorMap& map, int head, int first_row) {
    const Barrier& filled = ring.start_filling(turn, sizeof(Tile));
    for (int i = 0; i < kPanels; ++i) {
      load_box(&tiles[ring.stage(turn)][i], map, {head, first_row, i * kPanelColumns<__half>}, filled);
    }
  }

  __device__ const Tile& wait_for(unsigned turn) {
    ring.wait_until_filled(turn);
    return tiles[ring.stage(turn)];
  }

  alignas(kPanelAlignment) Tile tiles[kStages];
  Ring<kStages> ring;
};

template <int Width>
struct Shared {
  Outbox outboxes[kAttendingWarps<Width>];
  Inbox<Width, kQueries<Width>> queries;
  Inbox<Width, kKeys> keys;
  Inbox<Width, kKeys> values;
};

template <int Width>
struct Plan {
  CUtensorMap q;
  CUtensorMap k;
  CUtensorMap v;
  CUtensorMap out;
  Sequence sequence;
  unsigned tiles;

  // Blocks take their tiles in opposite orders in alternate rounds, which evens out causal tiles' lengths.
  __device__ unsigned number(unsigned round) const {
    return round * gridDim.x + (round % 2 == 0 ? blockIdx.x : gridDim.x - 1 - blockIdx.x);
  }
  __device__ bool has(unsigned round) const { return number(round) < tiles; }
  __device__ QueryTile tile(unsigned round) const {
    return sequence.tile<kQueries<Width>, kKeys>(number(round));
  }
};

// Keys and values have a thread each, so that neither waits for the other's buffer.
template <int Width>
__device__ void load_tiles(const Plan<Width>& plan, Shared<Width>& shared, bool values) {
  unsigned turn = 0;
  for (unsigned round = 0; plan.has(round); ++round) {
    const QueryTile tile = plan.tile(round);
    if (!values) shared.queries.load(round, plan.q, tile.head, tile.first_query);
    for (int i = tile.key_tiles - 1; i >= 0; --i, ++turn) {
      (values ? shared.values : shared.keys).load(turn, values ? plan.v : plan.k, tile.head, i * kKeys);
    }
  }
}

// The right to queue products, which the groups hand round through a named barrier each.
template <int Groups>
class Baton {
 public:
  __device__ explicit Baton(int group) : group_(group) {
    if (group_ == Groups - 1) pass();
  }
  __device__ ~Baton() {
    if (group_ == 0) take();
  }
  __device__ void take() const { asm volatile("bar.sync %0, %1;" ::"r"(1 + group_), "n"(kBoth) : "memory"); }
  __device__ void pass() const {
    asm volatile("bar.arrive %0, %1;" ::"r"(1 + (group_ + 1) % Groups), "n"(kBoth) : "memory");
  }

 private:
  static constexpr int kBoth = 2 * kGroupThreads;
  int group_;
};

template <int Width>
__device__ void queue_scores(RowSums<kKeys>& scores, const void* queries, const void* keys) {
  begin_products(scores);
#pragma unroll
  for (int step = 0; step < Width / 16; ++step) {
    const int panel = step / kStepsPerPanel;
    const int within = step % kStepsPerPanel * kStepBytes;
    wgmma(scores, Operand{queries}.at(panel * sizeof(Panel<kQueries<Width>>) + within),
          Operand{keys}.at(panel * sizeof(Panel<kKeys>) + within), step != 0);
  }
  commit_products();
}

template <int Width>
__device__ void queue_weighted_values(RowSums<Width>& out, const HeldOperand (&weights)[kKeys / 16],
                                      const void* values) {
  begin_products(out);
#pragma unroll
  for (int step = 0; step < kKeys / 16; ++step) {
    wgmma(out, weights[step], Operand{values, sizeof(Panel<kKeys>)}.at(step * 16 * kPanelBytes));
  }
  commit_products();
}

template <int Steps>
__device__ void round_weights(HeldOperand (&weights)[Steps], const RowSums<kKeys>& scores) {
#pragma unroll
  for (int step = 0; step < Steps; ++step)
    round_to_operand<HeldOperand::kWords>(weights[step].words, &scores[8 * step]);
}

template <int Width>
__device__ void attend(const Plan<Width>& plan, Shared<Width>& shared, int warp) {
  const int group = warp / kWarpsPerGroup;
  const Baton<kGroups<Width>> baton{group};
  RowSums<kKeys> scores{};
  unsigned turn = 0;
  for (unsigned round = 0; plan.has(round); ++round, ++turn) {
    const QueryTile tile = plan.tile(round);
    const int first_query = tile.first_query + warp * kFragmentRows;
    const void* queries = &shared.queries.wait_for(round)[0].at(0, 0, group * kGroupRows);

    // Keys are taken from the last tile to the first, so that the masks come first.
    const void* keys = shared.keys.wait_for(turn);
    queue_scores<Width>(scores, queries, keys);
    wait_for_products<0>();
    pin(scores);
    shared.keys.ring.release(turn);
    plan.sequence.mask(scores, first_query, (tile.key_tiles - 1) * kKeys);
    OnlineSoftmax<Width> softmax;
    softmax.is_outgrown_by(scores);
    softmax.move_shift();
    softmax.weigh(scores);
    HeldOperand weights[kKeys / 16];
    round_weights(weights, scores);

    RowSums<Width> out{};
    for (int i = 1; i < tile.key_tiles; ++i, ++turn) {
      keys = shared.keys.wait_for(turn + 1);
      baton.take();
      queue_scores<Width>(scores, queries, keys);
      queue_weighted_values<Width>(out, weights, shared.values.wait_for(turn));
      baton.pass();

      wait_for_products<1>();
      pin(scores);
      shared.keys.ring.release(turn + 1);
      if constexpr (kQueries<Width> > kKeys)
        plan.sequence.mask(scores, first_query, (tile.key_tiles - 1 - i) * kKeys);
      const bool outgrown = __any_sync(kAllLanes, softmax.is_outgrown_by(scores));
      if (outgrown) softmax.move_shift();
      softmax.weigh(scores);
      pin(scores);

      wait_for_products<0>();
      pin(out);
      shared.values.ring.release(turn);
      round_weights(weights, scores);
      if (outgrown) softmax.correct(out);
    }
    queue_weighted_values<Width>(out, weights, shared.values.wait_for(turn));
    wait_for_products<0>();
    pin(out);
    shared.values.ring.release(turn);

    shared.queries.ring.release(round);
    softmax.normalise(out);
    shared.outboxes[warp].template send<__half>(out, plan.out, {tile.head, first_query, 0});
  }
  Outbox::wait_until_read();
}

template <int Width>
__global__ void __launch_bounds__(kThreads<Width>, 1)
    attend_by_wgmma(const __grid_constant__ Plan<Width> plan) {
  if constexpr (kCompilingForHopper) {
    KERNELGATE_DYNAMIC_SHARED_BYTES(sizeof(Shared<Width>));
    auto& shared = dynamic_shared<Shared<Width>>();
    if (threadIdx.x == 0) {
      shared.queries.ring.initialise(kAttendingWarps<Width>);
      shared.keys.ring.initialise(kAttendingWarps<Width>);
      shared.values.ring.initialise(kAttendingWarps<Width>);
    }
    __syncthreads();
    // The loading group hands most of its registers to the others.
    if (const int warp = warp_index(); warp >= kAttendingWarps<Width>) {
      give_up_registers<kGroups<Width>>();
      if (warp < kAttendingWarps<Width> + 2 && lane_index() == 0)
        load_tiles(plan, shared, warp != kAttendingWarps<Width>);
    } else {
      take_registers<kGroups<Width>>();
      attend(plan, shared, warp);
    }
  } else {
    __trap();
  }
}

template <int Width>
void launch(const Attention& problem, cudaStream_t stream) {
  const AttentionShape& shape = problem.shape;
  const Planes planes{shape.heads, shape.tokens, shape.width};
  const Plan<Width> plan{tensor_map(problem.q, planes, kQueries<Width>),
                         tensor_map(problem.k, planes, kKeys),
                         tensor_map(problem.v, planes, kKeys),
                         tensor_map(problem.out, planes, kFragmentRows),
                         Sequence{shape},
                         query_tiles_of(shape, kQueries<Width>)};
  const unsigned blocks =
      std::min<unsigned>(plan.tiles, kg::device_attribute(cudaDevAttrMultiProcessorCount));
  KG_CUDA(cudaFuncSetAttribute(attend_by_wgmma<Width>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               sizeof(Shared<Width>)));
  attend_by_wgmma<Width><<<blocks, kThreads<Width>, sizeof(Shared<Width>), stream>>>(plan);
  KG_CUDA(cudaGetLastError());
}

}  // namespace

void attention_wgmma(const Attention& problem, cudaStream_t stream) {
  kg::require(compiled_with_wgmma(), kNeedsSm90a);
  if (!has_work(problem)) return;
  (problem.shape.width == 64 ? launch<64> : launch<128>)(problem, stream);
}

}  // namespace kernels
