// The kit's own kernels: they fill and inspect memory where it lies, so large buffers never cross the bus.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "check/numbers.hpp"
#include "kernelgate/cuda/handles.hpp"

namespace kg::detail {

struct Scan {
  static constexpr unsigned long long kNone = ~0ULL;
  unsigned long long differing = 0;
  unsigned long long first_differing = kNone;
  unsigned long long last_differing = 0;
  unsigned long long first_matching = kNone;
  unsigned long long fingerprint = 0;  // of the differing elements and their places
};

// Lanes in device memory: `count` of them, in rows of `row` that start `pitch` apart. With no row, they
// adjoin.
struct Region {
  void* data = nullptr;
  std::size_t count = 0;
  std::size_t row = 0;
  std::size_t pitch = 0;
};

void fill(const Region& region, const Pattern& pattern, cudaStream_t stream);

// Keeps those bits of each lane that `kept` has, and then sets those of `set`.
void mask_lanes(const Region& region, ElementType type, std::uint64_t kept, std::uint64_t set,
                cudaStream_t stream);

// Compares memory with a pattern, and waits for the answer. `slot` is device memory to work in.
Scan scan(const Region& region, const Pattern& pattern, Scan* slot);

// Queues such comparisons on the default stream, each with the next of `slots`. On a card that processes
// share, each wait costs a turn of all the others, so it pays to wait once for many.
void queue_scans(const std::vector<std::pair<Region, Pattern>>& scans, Scan* slots);

// Shared memory keeps its contents from one kernel to the next. This leaves `word` in that of every SM.
void fill_shared_memory(std::uint32_t word, cudaStream_t stream);

}  // namespace kg::detail
