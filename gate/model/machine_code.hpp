// One kernel's machine code, and what the hardware counted as it ran.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kg::gate {

struct SourceLine {
  std::string file;
  int number = 0;

  auto operator<=>(const SourceLine&) const = default;
};

struct Instruction {
  std::uint64_t offset = 0;
  std::string opcode;                   // with its modifiers: "LDG.E.128"
  std::optional<std::uint64_t> target;  // of a branch
  std::vector<SourceLine> lines;        // its own, and then those that it is inlined at
  bool is_in_a_slow_path = false;       // one of the compiler's routines for rare operands
};

using Disassembly = std::vector<Instruction>;

// Summed over all warps.
struct InstructionCounts {
  double executed = 0;
  double threads = 0;  // that took part
  double sectors = 0;  // of global memory, 32 bytes each
  double ideal_sectors = 0;
  double wavefronts = 0;  // passes through the banks of shared memory
  double ideal_wavefronts = 0;
  std::map<std::string, double> stalls;  // samples of waiting warps, by Nsight Compute's name for the reason
};

// Of one launch.
struct Profile {
  std::string grid;
  std::string block;
  std::map<std::uint64_t, InstructionCounts> instructions;  // by offset
  double dram_bytes = 0;
  double peak_dram_bytes = 0;  // that the memory could have moved meanwhile
  double active_warps = 0;     // of an SM, on average
};

}  // namespace kg::gate
