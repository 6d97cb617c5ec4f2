// What differs in the work of two measurements of a benchmark.
#pragma once

#include "model/verdict.hpp"

namespace kg::gate {

// What differs in their kernels and their counts, with what lost most time first. The times of a few traced
// calls may be too coarse for a small loss, so they are told only `with_times`.
std::vector<Cause> compare_work(const Measured& before, const Measured& after, bool with_times);

// "2 more waits": the counts that have grown, of those that cost time in that part of counts.hpp.
std::vector<std::string> more_counts(const Measured& before, const Measured& after, const std::string& part);

}  // namespace kg::gate
