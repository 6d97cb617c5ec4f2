// Finds the tests that a change removes by reading its sources, for when there is no build to ask.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kg::gate {

// Those that the work tree no longer declares, or whose file or folder CMake no longer names. It counts from
// where the work tree left the history of `commit`, so that tests added there since are not missed here.
std::vector<std::string> tests_gone_from_sources(const std::filesystem::path& repository,
                                                 const std::string& commit);

}  // namespace kg::gate
