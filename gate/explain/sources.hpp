// The source lines that machine code comes from.
#pragma once

#include <filesystem>

#include "measure/sources/source.hpp"
#include "model/machine_code.hpp"

namespace kg::gate {

// Of its start, if it is huge. None if it cannot be read.
std::vector<std::string> lines_of_source(const std::filesystem::path& file);

struct Line {
  std::string place;  // file:line; "" if the code has no line information
  std::string text;

  // The same on both sides, even if lines above it have come or gone.
  [[nodiscard]] std::string key() const;
};

// For each instruction, the line that its author would look at. Of those that it is inlined at, that is the
// innermost in a file that differs between the sides, or else in a file of the project.
Pair<std::vector<Line>> lines_behind(const Pair<Disassembly>& listings,
                                     const Pair<std::filesystem::path>& source_dirs);

}  // namespace kg::gate
