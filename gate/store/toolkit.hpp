// The CUDA Toolkit's programs, none of which the gate can count on.
#pragma once

#include "model/suite.hpp"

namespace kg::gate {

// On the path, beside the build's nvcc, or where the toolkit usually is. "" if none of those starts.
std::string find_in_the_toolkit(const Suite& suite, const std::string& program);

}  // namespace kg::gate
