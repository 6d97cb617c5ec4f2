#pragma once

#include <kernelgate/test.hpp>

namespace workloads {

inline constexpr std::size_t kPast31Bits = (std::size_t{1} << 31U) + 1027;
inline constexpr std::size_t kPast32Bits = (std::size_t{1} << 32U) + 1027;

// With room for the guard bands and the kit's own needs.
inline bool device_has_room_for(std::size_t bytes) {
  return kg::free_device_bytes() > bytes + (std::size_t{256} << 20U);
}

}  // namespace workloads
