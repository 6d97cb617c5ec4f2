// When a pair of processes has taken enough slices of a benchmark.
#pragma once

#include <chrono>
#include <vector>

namespace kg::gate {

// `changes` are the logarithms of the slices' ratios, and `samples` is the count of the side with fewer.
bool has_enough_slices(const std::vector<double>& changes, std::size_t samples,
                       std::chrono::steady_clock::duration elapsed, double tolerance);

}  // namespace kg::gate
