// Chooses which elements of a large array are compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernelgate/check/compare.hpp"

namespace kg::detail {

// Sorted, disjoint windows: everything if `count` is within `most`. Otherwise about `most` elements,
// spread evenly with seeded jitter, plus both ends, the neighbourhood of each power of two from 2^28 (where
// 32-bit element and byte offsets wrap), and of each index in `must_include`.
std::vector<Window> sample_windows(std::size_t count, std::size_t most, std::uint64_t seed,
                                   const std::vector<std::size_t>& must_include,
                                   std::size_t most_windows = 256);

// The windows for these options, and a notice if they leave anything out.
std::vector<Window> announced_windows(const std::string& name, std::size_t count,
                                      const CompareOptions& options,
                                      const std::vector<std::size_t>& must_include);

// What repeats this process's choice of places, as in a shell.
std::string sample_seed_setting();

}  // namespace kg::detail
