// Finds a configured build, and the files that the gate keeps in it.
#pragma once

#include "model/suite.hpp"

namespace kg::gate {

// The build that kernelgate is part of, or else the current folder. Empty if neither has a suite.
std::filesystem::path default_build_dir();

// Throws InputError. An empty path means default_build_dir().
Suite read_suite(const std::filesystem::path& build_dir);

// What to type for a kernelgate command on this build.
std::string command_line(const Suite& suite, const std::string& command);
inline std::string update_line(const Suite& suite) {
  return command_line(suite, "update") + " --yes";
}

}  // namespace kg::gate
