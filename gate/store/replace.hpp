// Replaces several files, all or none.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kg::gate {

struct Replacement {
  std::filesystem::path path;
  std::string old_bytes;  // those that the new ones were made from; "" if there was no file
  std::string new_bytes;  // "" removes it
};

// Writes nothing, and throws InputError, if one of them cannot be written or someone else has changed one
// meanwhile. One whose bytes stay the same is only checked for that.
void replace_files(const std::vector<Replacement>& replacements);

// Whoever changes `file` holds this folder's lock, by whichever path or link they reach it.
std::filesystem::path folder_to_lock(const std::filesystem::path& file);

}  // namespace kg::gate
