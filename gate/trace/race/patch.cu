// Compute Sanitizer calls these functions before a kernel's memory accesses and barriers. They must be
// compiled for the card, so this file is installed as it is.
#include "model/delays.hpp"

namespace {

using kg::gate::Delay;
using kg::gate::DelayKind;
using kg::gate::LastStore;
using kg::gate::Orders;
using kg::gate::SiteKind;

constexpr int kSuccess = 0;
constexpr unsigned kRead = 1;
constexpr unsigned kWrite = 2;

__device__ __forceinline__ unsigned thread_number() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ __forceinline__ unsigned block_number() {
  return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

__device__ __forceinline__ unsigned offset_of(const kg::gate::KernelPlace& code, std::uint64_t pc) {
  if (pc - code.address < code.bytes) return static_cast<unsigned>(pc - code.address);
  const kg::gate::Callee* first = code.callees;
  __builtin_assume(__isGlobal(first));
#pragma unroll 1
  for (unsigned count = code.count_of_callees; count != 0;) {
    const kg::gate::Callee& middle = first[count / 2];
    if (pc - middle.address < middle.bytes) return middle.offset + static_cast<unsigned>(pc - middle.address);
    const bool is_later = pc > middle.address;
    if (is_later) first = &middle + 1;
    count = (count - is_later) / 2;
  }
  return code.bytes;
}

__device__ __forceinline__ bool covers(const Delay& delay, unsigned offset) {
  return offset >= delay.first && offset <= delay.last;
}

__device__ __forceinline__ unsigned now() {
  unsigned nanoseconds = 0;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(nanoseconds));
  return nanoseconds;
}

__device__ __forceinline__ void wait_if_slow(const Delay& delay) {
  const unsigned one_in = min(delay.one_block_in, max(gridDim.x * gridDim.y * gridDim.z, 1U));
  if ((delay.slow >> (thread_number() / 32) & 1U) == 0 || (block_number() + delay.salt) % one_in != 0) return;
  const unsigned opening = delay.nanoseconds / 8 * 7;
  const unsigned start = now();
  const unsigned phase = start & (delay.nanoseconds - 1);
  if (phase >= opening) return;
  // The count bounds it even if the clock stands still.
  constexpr unsigned kNap = 2000;
  for (unsigned naps = 0; naps < delay.nanoseconds / 256 && now() - start < opening - phase; ++naps)
    __nanosleep(kNap);
}

__device__ __forceinline__ std::uint8_t shared_byte(unsigned address) {
  unsigned value = 0;
  asm volatile("ld.volatile.shared.u8 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
  return static_cast<std::uint8_t>(value);
}

// Undoes a store, or does it again.
__device__ __forceinline__ void exchange(LastStore& store) {
#pragma unroll 1
  for (unsigned i = 0; i < store.bytes; ++i) {
    const unsigned value = store.other[i];
    store.other[i] = shared_byte(store.address + i);
    asm volatile("st.volatile.shared.u8 [%0], %1;" ::"r"(store.address + i), "r"(value) : "memory");
  }
  store.is_undone ^= 1U;
}

__device__ __forceinline__ bool overlaps(const LastStore& store, unsigned address, unsigned bytes) {
  return store.bytes != 0 && bytes != 0 && address < store.address + store.bytes &&
         store.address < address + bytes;
}

// Whether another lane is about to load what this one has stored. A lane must always see its own store.
__device__ __forceinline__ bool is_overtaken(const LastStore& mine, unsigned lanes, unsigned address,
                                             unsigned bytes) {
  bool by_a_stranger = false;
  bool by_a_writer = false;
#pragma unroll 1
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = __ffs(static_cast<int>(rest)) - 1;
    const bool loads_it = overlaps(mine, __shfl_sync(lanes, address, lane), bytes);
    const bool wrote_it =
        overlaps(mine, __shfl_sync(lanes, mine.address, lane), __shfl_sync(lanes, mine.bytes, lane));
    by_a_stranger |= loads_it && !wrote_it;
    by_a_writer |= loads_it && wrote_it;
  }
  return by_a_stranger && !by_a_writer;
}

// Making lanes wait would prove nothing, since the warp joins up again before the access. So a store is
// undone for the length of the load that races with it. Code without such a race is never touched.
__device__ __forceinline__ void reorder_lanes(const Orders& orders, unsigned offset, SiteKind kind,
                                              unsigned address, unsigned bytes) {
  const unsigned lanes = __activemask();
  LastStore& mine = orders.stores[thread_number()];
  if (mine.is_undone != 0) {
    exchange(mine);
    mine.bytes = 0;
  }
  __syncwarp(lanes);
  if (kind == SiteKind::shared_load) {
    if (covers(orders.delay, offset) && is_overtaken(mine, lanes, address, bytes)) exchange(mine);
  } else {
    mine.address = address;
    mine.bytes = kind == SiteKind::shared_store && bytes <= sizeof mine.other ? bytes : 0;
#pragma unroll 1
    for (unsigned i = 0; i < mine.bytes; ++i) mine.other[i] = shared_byte(address + i);
  }
  __syncwarp(lanes);
}

__device__ __forceinline__ int visit(const void* data, std::uint64_t pc, SiteKind kind, unsigned address = 0,
                                     unsigned bytes = 0) {
  if (data == nullptr) return kSuccess;
  __builtin_assume(__isGlobal(data));
  const Orders& orders = *static_cast<const Orders*>(data);
  const unsigned offset = offset_of(orders.code, pc);
  if (orders.stores != nullptr) {
    if (block_number() == 0) reorder_lanes(orders, offset, kind, address, bytes);
  } else if (kind == SiteKind::unreached || !covers(orders.delay, offset)) {
    return kSuccess;
  } else if (orders.reached == nullptr) {
    wait_if_slow(orders.delay);
  } else {
    SiteKind* mark = orders.reached + offset / kg::gate::kInstructionBytes;
    __builtin_assume(__isGlobal(mark));
    if (*mark == SiteKind::unreached) *mark = kind;
  }
  return kSuccess;
}

}  // namespace

// The sanitizer passes more arguments than these take.
extern "C" __device__ __noinline__ int kernelgate_access(const void* data, std::uint64_t pc) {
  return visit(data, pc, SiteKind::access);
}

extern "C" __device__ __noinline__ int kernelgate_shared(const void* data, std::uint64_t pc,
                                                         std::uint64_t address, unsigned bytes,
                                                         unsigned flags) {
  const unsigned use = flags & (kRead | kWrite);
  const SiteKind plain = use == kRead ? SiteKind::shared_load : SiteKind::shared_store;
  return visit(data, pc, use == kRead || use == kWrite ? plain : SiteKind::access,
               static_cast<unsigned>(address), bytes);
}

extern "C" __device__ __noinline__ int kernelgate_barrier(const void* data, std::uint64_t pc) {
  return visit(data, pc, SiteKind::barrier);
}

// These are no sites. They only order the lanes of a warp.
extern "C" __device__ __noinline__ int kernelgate_warp_sync(const void* data, std::uint64_t pc) {
  return visit(data, pc, SiteKind::unreached);
}
