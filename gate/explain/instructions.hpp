// Machine code by kind of instruction, weighed by how often each runs.
#pragma once

#include <functional>

#include "explain/sources.hpp"

namespace kg::gate {

enum class InstructionKind : std::uint8_t {
  global_load,
  global_store,
  shared_access,
  local_access,
  atomic,
  tensor_core,
  fp64,
  division,
  special_function,
  conversion,
  floating_point,
  barrier,
  fence,
  sleep,
  branch,
  other,
};

InstructionKind kind_of(const std::string& opcode);
// "global loads".
const char* name_of(InstructionKind kind);

struct Weighed {
  InstructionKind kind = InstructionKind::other;
  int bytes = 0;  // that one thread loads or stores
  bool ends_a_loop = false;
  bool is_in_a_loop = false;
  InstructionCounts counts;  // counted, or else guessed from the loops around it
  double cycles = 0;         // roughly, that all its executions take of an SM
  Line line;
};

using Weight = std::function<double(const Weighed&)>;

// One side's kernel.
class Code {
 public:
  Code() = default;
  // `lines` has one for each instruction. `profile` may be null.
  Code(const Disassembly& listing, const std::vector<Line>& lines, const Profile* profile, int capability);

  [[nodiscard]] bool empty() const { return instructions_.empty(); }
  [[nodiscard]] double total(const Weight& weight) const;
  // Where the kernel begins.
  [[nodiscard]] Line first_line() const { return empty() ? Line{} : instructions_.front().line; }
  // The line whose weight is furthest above what it had in `before`.
  [[nodiscard]] Line line_that_grew(const Code& before, const Weight& weight) const;

 private:
  std::vector<Weighed> instructions_;
};

// That weight for instructions of one kind, and none for the others.
Weight only(InstructionKind kind, Weight weight);
inline double executions(const Weighed& instruction) {
  return instruction.counts.executed;
}
inline double copies(const Weighed& /*instruction*/) {
  return 1;
}

}  // namespace kg::gate
