// What each function in an object's device code does, and where it is defined.
#pragma once

#include "machine/cubin.hpp"

namespace kg::machine {

struct Definition {
  KernelCode code;
  // A hash of its instructions, its launch attributes and the data that it names. Unlike the code's own, it
  // stays the same if other variables move that data.
  std::string meaning;
  std::string file;  // "" without line information
  std::size_t line = 0;
};

std::vector<Definition> definitions_in(std::string_view object);

}  // namespace kg::machine
