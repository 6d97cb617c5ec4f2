// suite.json, in which CMake describes a build.
#pragma once

#include "model/suite.hpp"

namespace kg::gate {

// All but the build's folder.
Suite parse_suite(std::string bytes, const std::string& file);

}  // namespace kg::gate
