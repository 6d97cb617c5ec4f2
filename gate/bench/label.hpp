#pragma once

#include <string>

#include "bench/measure.hpp"

namespace kg::detail {

// Google Benchmark has one text field for each row, the label. This puts in it, as JSON, the timing mode, the
// benchmark's source line and the kernels that it launches.
std::string make_label(const Measurement& measurement, const std::string& source);

}  // namespace kg::detail
