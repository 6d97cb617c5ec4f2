// What the stand-ins for PyTorch's two libraries share.
#pragma once

#include <cstddef>
#include <cstdint>

namespace c10 {

struct Device {
  std::int8_t type;
  std::int8_t index;
};

// NOLINTNEXTLINE(readability-identifier-naming): PyTorch's name
void reportMemoryUsageToProfiler(void* block, std::int64_t bytes, std::size_t allocated, std::size_t reserved,
                                 Device device);

}  // namespace c10

// The cache hands out a block, or takes it back if `bytes` is negative.
void fake_torch_block(std::uintptr_t address, std::int64_t bytes);
