// Hopper's copy engine (TMA), and the barriers on which its copies complete.
//
// A box that reaches past its array is filled with zeros on the way in and clipped on the way out, so kernels
// built on this need no index guards.
#pragma once

#include "common/mma.cuh"
#include "common/tensor_map.hpp"

namespace kernels {

// A kernel puts its body under `if constexpr` on this, so that the file compiles for every architecture.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline constexpr bool kCompilingForHopper = true;
#else
inline constexpr bool kCompilingForHopper = false;
#pragma nv_diag_suppress declared_but_not_referenced  // what only those bodies call
#endif

// The swizzle is a function of the address, and repeats after eight rows.
inline constexpr int kPanelAlignment = 8 * kPanelBytes;

template <int Rows>
using Panel = SharedTile<Rows, kPanelBytes / kVectorBytes>;

template <class T>
inline constexpr int kPanelColumns = kPanelBytes / sizeof(T);

// Completes a phase when it has had its count of arrivals, and the bytes that they announced.
class Barrier {
 public:
  __device__ void initialise(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals) : "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }

  __device__ void arrive_expecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()), "r"(bytes)
                 : "memory");
  }

  // On the same barrier in another block of the cluster.
  __device__ void arrive_in(int block) {
    std::uint32_t remote;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(address()), "r"(block));
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(remote) : "memory");
  }

  // A phase that never completes ends the kernel with an error after some seconds.
  __device__ void wait(unsigned parity) {
    constexpr long long kMostCycles = 1LL << 33;
    if (has_completed(parity)) return;
    const long long start = clock64();
    while (!has_completed(parity)) {
      if (clock64() - start > kMostCycles) return give_up();
    }
  }

  __device__ std::uint32_t address() const { return shared_address(&state_); }

 private:
  // Faults by writing to address 0. A trap is a way out of the kernel, and for that ptxas would wait for all
  // queued products and keep to the registers that the kernel started with.
  __device__ static void give_up() {
    asm volatile("st.global.u32 [%0], 0;" ::"l"(std::uint64_t{0}) : "memory");
  }

  __device__ bool has_completed(unsigned parity) {
    std::uint32_t done;
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(address()), "r"(parity)
        : "memory");
    return done != 0;
  }

  std::uint64_t state_;
};

// Hands a ring of buffers from one loading thread to the warps that read them. Each side counts its turns.
template <int Stages>
class Ring {
 public:
  __device__ void initialise(int reading_warps) {
    for (int i = 0; i < Stages; ++i) {
      filled_[i].initialise(1);
      drained_[i].initialise(reading_warps);
    }
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }

  __device__ static unsigned stage(unsigned turn) { return turn % Stages; }

  // On the first lap this asks for the phase before the first, which counts as complete.
  __device__ void wait_until_free(unsigned turn) { drained(turn).wait(lap(turn) ^ 1); }

  // Returns the barrier on which that many bytes must arrive.
  __device__ Barrier& start_filling(unsigned turn, int bytes) {
    wait_until_free(turn);
    filled_[stage(turn)].arrive_expecting(bytes);
    return filled_[stage(turn)];
  }

  __device__ void wait_until_filled(unsigned turn) { filled_[stage(turn)].wait(lap(turn)); }

  // Called by whole warps. With a cluster it tells the loader of each block.
  template <int Blocks = 1>
  __device__ void release(unsigned turn) {
    if constexpr (Blocks == 1) {
      if (lane_index() == 0) drained(turn).arrive();
    } else {
      if (lane_index() < Blocks) drained(turn).arrive_in(lane_index());
    }
  }

 private:
  __device__ static unsigned lap(unsigned turn) { return turn / Stages % 2; }
  __device__ Barrier& drained(unsigned turn) { return drained_[stage(turn)]; }

  Barrier filled_[Stages];
  Barrier drained_[Stages];
};

__device__ inline void synchronise_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// The first element of a box.
struct Corner {
  int plane;
  int row;
  int column;
};

// With several `Blocks`, the box is read once and lands at the same place in each block of the cluster.
template <int Blocks = 1>
__device__ void load_box(void* panel, const CUtensorMap& map, Corner corner, const Barrier& barrier) {
  if constexpr (Blocks == 1) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, "
        "%4}], [%5];" ::"r"(shared_address(panel)),
        "l"(&map), "r"(corner.column), "r"(corner.row), "r"(corner.plane), "r"(barrier.address())
        : "memory");
  } else {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared_address(panel)),
        "l"(&map), "r"(corner.column), "r"(corner.row), "r"(corner.plane), "r"(barrier.address()),
        "h"(std::uint16_t{(1U << Blocks) - 1})
        : "memory");
  }
}

template <class Out>
using PanelParcel = Parcel<Out, Panel<kFragmentRows>>;

// Takes one warp's 16 rows of results to global memory, a panel at a time, while the warp goes on.
class Outbox {
 public:
  // Panel number `index` of those at `corner`. They alternate between two buffers, so the one before may stay
  // in flight unless a row has only one.
  template <int Panels, class Out>
  __device__ void send(const PanelParcel<Out>& parcel, int index, const CUtensorMap& map, Corner corner) {
    static_assert(Panels == 1 || Panels % 2 == 0);
    Panel<kFragmentRows>& panel = panels_[index % 2];
    wait_until_read<Panels == 1 ? 0 : 1>();
    parcel.store(panel);
    store(panel, map, {corner.plane, corner.row, corner.column + index * kPanelColumns<Out>});
  }

  template <class Out, class Sum, int Count>
  __device__ void send(const Sum (&sums)[Count], const CUtensorMap& map, Corner corner) {
    constexpr int kPanels = Count / PanelParcel<Out>::kSums;
#pragma unroll
    for (int p = 0; p < kPanels; ++p) {
      PanelParcel<Out> parcel;
      parcel.pack(sums + p * parcel.kSums);
      send<kPanels>(parcel, p, map, corner);
    }
  }

  // A block must not end while the copy engine reads its shared memory.
  template <int InFlight = 0>
  __device__ static void wait_until_read() {
    if (lane_index() == 0) asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(InFlight) : "memory");
    __syncwarp();
  }

 private:
  __device__ static void store(const Panel<kFragmentRows>& panel, const CUtensorMap& map, Corner corner) {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncwarp();
    if (lane_index() != 0) return;
    asm volatile(
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4]; "
        "cp.async.bulk.commit_group;" ::"l"(&map),
        "r"(corner.column), "r"(corner.row), "r"(corner.plane), "r"(shared_address(&panel))
        : "memory");
  }

  Panel<kFragmentRows> panels_[2];
};

}  // namespace kernels
