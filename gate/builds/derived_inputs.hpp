// Finds the ignored files that a step outside CMake seems to have made from the change. They are the change's
// code, though they reach the base as inputs.
#pragma once

#include "builds/differences.hpp"

namespace kg::gate {

// Each such input that `other` was given, with the one of the differing `sources` that it is made from.
std::map<std::filesystem::path, std::filesystem::path> inputs_made_from(
    const std::vector<std::filesystem::path>& sources, const Workspace& own, const Folders& other);

}  // namespace kg::gate
