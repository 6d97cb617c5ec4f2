// Finds a configured build, and the files that the gate keeps in it.
#pragma once

#include "model/suite.hpp"

namespace kg::gate {

// The build that kernelgate is part of, or else the current folder, or else the only one at or directly below
// its folder build. Empty if there is none.
std::filesystem::path default_build_dir();

// Throws InputError. An empty path means default_build_dir(). `test_name` is the CTest test that we are, if
// any.
Suite read_suite(const std::filesystem::path& build_dir, const std::string& test_name = "");
// Only what CMake wrote, which is not enough to run its programs.
Suite read_manifest(const std::filesystem::path& build_dir);

// As support/git.hpp has them, also for a build that came in a pack.
std::filesystem::path repository_of(const Suite& suite);
std::string describe_commit(const Suite& suite);

// What to type for a kernelgate command on this build.
std::string command_line(const Suite& suite, const std::string& command);
inline std::string update_line(const Suite& suite) {
  return command_line(suite, "update") + " --yes";
}

// The word that starts this program in that folder.
std::string program_for_a_shell(const std::filesystem::path& folder);

}  // namespace kg::gate
