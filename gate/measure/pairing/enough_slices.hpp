// When a pair of processes has taken enough slices of a benchmark.
#pragma once

#include <chrono>
#include <vector>

namespace kg::gate {

struct SliceNeeds {
  double tolerance;
  // It had no tail, which fails only if every process has it, and its ten samples showed no change.
  bool first_pair_was_plain;
};

// `changes` are the logarithms of the slices' ratios, and `samples` is the count of the side with fewer.
bool has_enough_slices(const std::vector<double>& changes, std::size_t samples,
                       std::chrono::steady_clock::duration elapsed, const SliceNeeds& needs);

}  // namespace kg::gate
