// What delays need of the CUDA Toolkit.
#pragma once

#include "model/card.hpp"
#include "model/suite.hpp"

namespace kg::gate {

struct RaceTools {
  std::string library;       // ours, which the driver loads
  std::string sanitizer;     // libsanitizer-public.so
  std::string patch;         // compiled for the card
  std::string disassembler;  // "" if there is none
  Reasons obstacle;          // why this machine cannot do it; none if it can
};

// Compiles the patch, unless the cache has it.
RaceTools find_race_tools(const Suite& suite, const Card& card);

}  // namespace kg::gate
