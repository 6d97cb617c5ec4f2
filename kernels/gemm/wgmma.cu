// A block stays on its SM and takes tile after tile. One thread loads, and runs ahead into the next tile
// while two warpgroups multiply and write. The blocks of a cluster take tiles one above the other, and each
// loads its part of their common rows of b for both.
#include <stdexcept>

#include "common/compiled.hpp"
#include "common/wgmma.cuh"
#include "gemm/problem.cuh"
#include "kernelgate/cuda/device.hpp"
#include "kernelgate/resources.hpp"

namespace kernels {
namespace {

constexpr int kGroups = 2;
constexpr int kTileM = kGroups * kGroupRows;
constexpr int kTileN = 256;
constexpr int kStages = 4;
constexpr int kCluster = 2;
constexpr int kPanelsPerSend = 4;  // spreads the results that were kept back over the next tile
constexpr int kMultiplyingWarps = kGroups * kWarpsPerGroup;
constexpr int kThreads = (kGroups + 1) * kGroupThreads;

struct Stage {
  Panel<kGroupRows> a[kGroups];
  Panel<kTileN / kCluster> b[kCluster];
};

struct Shared {
  Stage stages[kStages];
  Outbox outboxes[kMultiplyingWarps];
  Ring<kStages> ring;
};

struct Plan {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap c;
  int m;
  int n;
  int panels;      // along k
  unsigned tiles;  // each of a whole cluster

  __device__ Place place_of(unsigned tile) const {
    const Place place = place_of_tile<kCluster * kTileM, kTileN>(tile, m, n);
    return {place.row + static_cast<int>(blockIdx.x % kCluster) * kTileM, place.column};
  }
};

template <class In>
__device__ void load_tiles(const Plan& plan, Shared& shared) {
  const int rank = blockIdx.x % kCluster;
  unsigned turn = 0;
  for (unsigned tile = blockIdx.x / kCluster; tile < plan.tiles; tile += gridDim.x / kCluster) {
    const Place place = plan.place_of(tile);
    for (int panel = 0; panel < plan.panels; ++panel, ++turn) {
      const Barrier& filled = shared.ring.start_filling(turn, sizeof(Stage));
      Stage& stage = shared.stages[shared.ring.stage(turn)];
      const int depth = panel * kPanelColumns<In>;
      load_box(stage.a, plan.a, {0, place.row, depth}, filled);
      load_box<kCluster>(&stage.b[rank], plan.b, {0, place.column + rank * (kTileN / kCluster), depth},
                         filled);
    }
  }
  // The other block still arrives on this one's barriers, which must outlive that.
  for (int i = 0; i < kStages; ++i) shared.ring.wait_until_free(turn + i);
}

// All SMs end their tiles together, and memory cannot take so much at once. So a warp keeps back what its
// spare registers hold, and sends that during its next tile.
template <class Out>
class Sender {
 public:
  __device__ Sender(Outbox& outbox, const CUtensorMap& map) : outbox_(outbox), map_(map) {}

  template <class Sum, int Count>
  __device__ void take(const Sum (&sums)[Count], Corner corner) {
    static_assert(Count == kPanels * PanelParcel<Out>::kSums);
    send_all();
    corner_ = corner;
    sent_ = 0;
#pragma unroll
    for (int p = 0; p < kPanels; ++p) {
      PanelParcel<Out>& parcel = held_[max(p - kAtOnce, 0)];
      parcel.pack(sums + p * parcel.kSums);
      if (p < kAtOnce) outbox_.send<kPanels>(parcel, p, map_, corner);
    }
  }

  __device__ void send_one() {
    if (sent_ == kHeld) return;
    // Registers have no index that varies.
#pragma unroll
    for (int p = 0; p < kHeld; ++p) {
      if (p == sent_) outbox_.send<kPanels>(held_[p], kAtOnce + p, map_, corner_);
    }
    ++sent_;
  }

  __device__ void send_all() {
    while (sent_ != kHeld) send_one();
  }

 private:
  static constexpr int kPanels = kTileN / kPanelColumns<Out>;
  // A parcel takes 16 registers.
  static constexpr int kHeld = kPanels < 5 ? kPanels : 5;
  static constexpr int kAtOnce = kPanels - kHeld;

  Outbox& outbox_;
  const CUtensorMap& map_;
  PanelParcel<Out> held_[kHeld]{};
  Corner corner_{};
  int sent_ = kHeld;
};

template <class In>
__device__ void multiply_tiles(const Plan& plan, Shared& shared, int warp) {
  Accumulator<In> sums[kGroupRows * kTileN / kGroupThreads]{};
  Sender<GemmOutput<In>> sender{shared.outboxes[warp], plan.c};
  unsigned turn = 0;
  for (unsigned tile = blockIdx.x / kCluster; tile < plan.tiles; tile += gridDim.x / kCluster) {
    const Place place = plan.place_of(tile);
    for (int panel = 0; panel < plan.panels; ++panel, ++turn) {
      const Stage& stage = shared.stages[shared.ring.stage(turn)];
      const Operand a{&stage.a[warp / kWarpsPerGroup]};
      const Operand b{stage.b};
      shared.ring.wait_until_filled(turn);
      begin_products(sums);
#pragma unroll
      for (int step = 0; step < kStepsPerPanel; ++step) {
        wgmma<In>(sums, a.at(step * kStepBytes), b.at(step * kStepBytes), panel != 0 || step != 0);
      }
      commit_products();
      // This panel's products stay queued, so the Tensor Cores never wait for the next to be issued.
      wait_for_products<1>();
      if (panel != 0) shared.ring.release<kCluster>(turn - 1);
      if (panel % kPanelsPerSend == kPanelsPerSend - 1) sender.send_one();
    }
    wait_for_products<0>();
    pin(sums);
    shared.ring.release<kCluster>(turn - 1);
    sender.take(sums, {0, place.row + warp * kFragmentRows, place.column});
  }
  sender.send_all();
  Outbox::wait_until_read();
}

template <class In>
__global__ void __launch_bounds__(kThreads, 1) multiply_by_wgmma(const __grid_constant__ Plan plan) {
  if constexpr (kCompilingForHopper) {
    KERNELGATE_DYNAMIC_SHARED_BYTES(sizeof(Shared));
    Shared& shared = dynamic_shared<Shared>();
    if (threadIdx.x == 0) shared.ring.initialise(kCluster * kMultiplyingWarps);
    synchronise_cluster();
    if (const int warp = warp_index(); warp >= kMultiplyingWarps) {
      give_up_registers<kGroups>();
      if (warp == kMultiplyingWarps && lane_index() == 0) load_tiles<In>(plan, shared);
    } else {
      take_registers<kGroups>();
      multiply_tiles<In>(plan, shared, warp);
    }
  } else {
    __trap();
  }
}

}  // namespace

template <class In>
void gemm_wgmma(const Gemm<In>& problem, cudaStream_t stream) {
  kg::require(compiled_with_wgmma(), kNeedsSm90a);
  if (!has_tensor_core_work<In>(problem.shape)) return;
  if (!wgmma_takes(problem)) {
    throw std::invalid_argument("wgmma needs every row of a, b and c on a 16-byte boundary");
  }
  const auto [m, n, k] = problem.shape;
  if (k == 0) {  // which a tensor map cannot describe
    KG_CUDA(cudaMemsetAsync(problem.c, 0, m * n * sizeof(*problem.c), stream));
    return;
  }
  const Plan plan{tensor_map(problem.a, {1, m, k}, kTileM),
                  tensor_map(problem.b, {1, n, k}, kTileN / kCluster),
                  tensor_map(problem.c, {1, m, n}, kFragmentRows),
                  static_cast<int>(m),
                  static_cast<int>(n),
                  tiles_for(static_cast<int>(k), kPanelColumns<In>),
                  tiles_of(problem.shape, kCluster * kTileM, kTileN)};
  // The fewest clusters that need no more rounds than all of them would: an SM that idles draws little power.
  const int rounds = tiles_for(plan.tiles, kg::device_attribute(cudaDevAttrMultiProcessorCount) / kCluster);
  const unsigned clusters = tiles_for(plan.tiles, rounds);

  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {kCluster, 1, 1};
  const cudaLaunchConfig_t launch{clusters * kCluster, kThreads, sizeof(Shared), stream, &cluster, 1};
  KG_CUDA(cudaFuncSetAttribute(multiply_by_wgmma<In>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               sizeof(Shared)));
  KG_CUDA(cudaLaunchKernelEx(&launch, multiply_by_wgmma<In>, plan));
}

#define KERNELS_INSTANTIATE(In) template void gemm_wgmma(const Gemm<In>&, cudaStream_t);
KERNELS_FOR_WGMMA_TYPES(KERNELS_INSTANTIATE)

}  // namespace kernels
