// A commit's files, taken from the user's own repository with its remotes, filters and submodules. That
// repository gains the objects that it has to fetch, and is otherwise only read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace kg::gate {

// Afterwards git knows `folder` as a checkout of that commit. Throws InputError, with git's own words.
void check_out(const std::filesystem::path& repository, const std::string& commit,
               const std::filesystem::path& folder);

enum class GitFiles : std::uint8_t { tracked, untracked, ignored };

// Of a work tree and its submodules, from its top. A folder stands for all that is in it. Outside a
// repository, everything is untracked.
std::vector<std::filesystem::path> list_files(const std::filesystem::path& work_tree, GitFiles kind);

}  // namespace kg::gate
