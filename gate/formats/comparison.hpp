// The file in which a CTest run's first step leaves its comparison for the tests.
#pragma once

#include "model/comparison.hpp"

namespace kg::gate {

std::string format_comparison(const Comparison& comparison);
Comparison parse_comparison(std::string bytes, const std::string& file);

std::string format_isolation(const Isolation& isolation);
Isolation parse_isolation(const std::string& bytes, const std::string& file);

}  // namespace kg::gate
