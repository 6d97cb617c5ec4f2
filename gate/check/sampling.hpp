// Chooses which elements of a large array are compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace kg::detail {

struct Window {
  std::size_t first;
  std::size_t count;
};

// Sorted, disjoint windows: everything if `count` is within `budget`. Otherwise about `budget` elements,
// spread evenly with seeded jitter, plus both ends, the neighbourhood of each power of two from 2^28 (where
// 32-bit element and byte offsets wrap), and of each index in `must_include`.
std::vector<Window> sample_windows(std::size_t count, std::size_t budget, std::uint64_t seed,
                                   const std::vector<std::size_t>& must_include);

}  // namespace kg::detail
