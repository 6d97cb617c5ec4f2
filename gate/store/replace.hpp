// Replaces several files, all or none.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kg::gate {

struct Replacement {
  std::filesystem::path path;
  std::string old_bytes;  // "" if there was no file
  std::string new_bytes;
};

// Writes nothing, and throws InputError, if one of them cannot be written or someone else has changed one
// meanwhile.
void replace_files(const std::vector<Replacement>& replacements);

}  // namespace kg::gate
