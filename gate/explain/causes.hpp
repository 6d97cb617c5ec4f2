// What differs in the work of two measurements of a benchmark.
#pragma once

#include "model/verdict.hpp"

namespace kg::gate {

// What differs in their kernels and their counts, with what lost most time first.
std::vector<Cause> compare_work(const Measured& before, const Measured& after);

}  // namespace kg::gate
