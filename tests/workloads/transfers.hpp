#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "transfers/transfers.hpp"
#include "workloads/map.hpp"

namespace workloads {

// What the workloads that start on the host share. The kit generates the values, and they are copied from it.
struct FromHost {
  static constexpr bool kWaitsOnHost = true;

  std::size_t n;
  std::vector<float> values = kg::Input<float>{n, kg::Uniform{-1, 1}}.host();
  kg::Output<float> out{n};

  [[nodiscard]] kg::Check verify() const {
    return kg::compare(out, [&](std::size_t i) { return -values[i]; }, kg::Bitwise{});
  }
  [[nodiscard]] kg::Work work() const { return {.bytes = n * sizeof(float), .over_host_link = true}; }
};

struct Pageable : FromHost {
  void launch(cudaStream_t stream) { kernels::negate_from_host(values.data(), out.device(), n, stream); }
};

struct Pinned : FromHost {
  explicit Pinned(std::size_t count) : FromHost{count} { std::ranges::copy(values, pinned.data()); }
  void launch(cudaStream_t stream) { kernels::negate_from_host(pinned.data(), out.device(), n, stream); }

  kg::PinnedBuffer<float> pinned{n};
};

struct Unified : FromHost {
  Unified(std::size_t count, bool with_prefetch) : FromHost{count}, prefetch(with_prefetch) {
    std::ranges::copy(values, managed.data());
  }
  void reset(cudaStream_t stream) const { managed.prefetch_to_host(stream); }
  void launch(cudaStream_t stream) {
    if (prefetch) managed.prefetch_to_device(stream);
    kernels::negate(managed.data(), out.device(), n, stream);
  }

  bool prefetch;
  kernels::ManagedArray managed{n};
};

inline WaitsOnHost<Map> through_malloc(std::size_t n) {
  return {{kernels::copy_through_malloc, unchanged, n}};
}

inline WaitsOnHost<Map> through_pool(std::size_t n) {
  return {{std::bind_front(&kernels::MemoryPool::copy_through, std::make_shared<kernels::MemoryPool>()),
           unchanged, n}};
}

}  // namespace workloads
