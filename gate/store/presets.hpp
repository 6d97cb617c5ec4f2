// A project's presets, and the environment that they and CTest give each program.
#pragma once

#include "formats/presets.hpp"
#include "model/suite.hpp"

namespace kg::gate {

// Of the process that has started this one, which for a test or a hook is CTest.
std::vector<std::string> command_of_parent();

Presets read_presets(const std::filesystem::path& source_dir, const std::string& test_preset);

// Makes each program run as it does under `ctest --preset`, whichever command starts it. `test_name` is the
// CTest test that this process is, if any, whose environment it has therefore inherited.
void define_environments(Suite& suite, const std::string& test_name);

}  // namespace kg::gate
