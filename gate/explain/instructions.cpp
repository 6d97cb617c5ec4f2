#include "explain/instructions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kg::gate {
namespace {

constexpr double kWarpThreads = 32;

bool has_modifier(const std::string& opcode, const std::string& modifier) {
  return (opcode + '.').find('.' + modifier + '.') != std::string::npos;
}

int bytes_of(const std::string& opcode) {
  for (const auto& [modifier, bytes] :
       {std::pair{"256", 32}, {"128", 16}, {"64", 8}, {"U16", 2}, {"S16", 2}, {"U8", 1}, {"S8", 1}}) {
    if (has_modifier(opcode, modifier)) return bytes;
  }
  return 4;
}

// In cycles of an SM, which issues four instructions in each. These come from the programming guide's table
// of throughputs, and need only be right to a factor of two.
double cycles_of(const Weighed& each, const std::string& opcode, int capability) {
  const bool has_fast_fp64 =
      capability == 60 || capability == 70 || capability == 80 || capability == 90 || capability == 100;
  const InstructionCounts& counts = each.counts;
  // Sectors beyond the ideal often come from a cache.
  const double memory = (counts.sectors + counts.ideal_sectors) / 2 + counts.wavefronts;
  switch (each.kind) {
    case InstructionKind::fp64:
      if (!has_fast_fp64) return 16 * counts.executed;
      return (opcode.starts_with('D') ? 0.5 : 2) * counts.executed;
    case InstructionKind::division: return 3 * counts.executed;  // with the steps that refine it
    case InstructionKind::tensor_core:
    case InstructionKind::special_function: return 2 * counts.executed;
    case InstructionKind::conversion: return counts.executed;
    case InstructionKind::local_access: return each.bytes * counts.executed;
    default: return counts.executed / 4 + memory;
  }
}

// How many loops lie around each instruction. Several branches back to one place are one loop.
std::vector<int> depths_in(const Disassembly& listing) {
  std::map<std::uint64_t, std::uint64_t> ends;  // by the start
  for (const Instruction& each : listing) {
    if (each.target && *each.target < each.offset) ends[*each.target] = each.offset;
  }
  std::multiset<std::uint64_t> open;
  std::vector<int> depths;
  for (const Instruction& each : listing) {
    if (const auto loop = ends.find(each.offset); loop != ends.end()) open.insert(loop->second);
    depths.push_back(static_cast<int>(open.size()));
    open.erase(each.offset);
  }
  return depths;
}

void guess_counts(Weighed& each, const Instruction& instruction, int depth) {
  constexpr double kTripsOfALoop = 8;
  const double executed = instruction.is_in_a_slow_path ? 0 : std::pow(kTripsOfALoop, std::min(depth, 4));
  const bool is_global =
      each.kind == InstructionKind::global_load || each.kind == InstructionKind::global_store;
  each.counts.executed = executed;
  each.counts.threads = kWarpThreads * executed;
  each.counts.sectors = each.counts.ideal_sectors = is_global ? executed * each.bytes : 0;
}

}  // namespace

InstructionKind kind_of(const std::string& opcode) {
  using Kind = InstructionKind;
  const std::string name = opcode.substr(0, opcode.find('.'));
  const auto is = [&](auto... names) { return ((name == names) || ...); };
  if (is("LDG", "LD", "LDGSTS")) return Kind::global_load;
  if (is("STG", "ST")) return Kind::global_store;
  if (is("LDS", "STS", "LDSM", "STSM")) return Kind::shared_access;
  if (is("LDL", "STL")) return Kind::local_access;
  if (is("ATOM", "ATOMG", "ATOMS", "RED", "REDG")) return Kind::atomic;
  if (name.ends_with("MMA")) return Kind::tensor_core;
  if (is("FCHK") || (is("MUFU") && opcode.find(".RCP") != std::string::npos)) return Kind::division;
  if (is("DADD", "DMUL", "DFMA", "DSETP") || has_modifier(opcode, "F64")) return Kind::fp64;
  if (is("MUFU")) return Kind::special_function;
  if (is("F2F", "F2I", "I2F", "I2I", "FRND")) return Kind::conversion;
  // The compiler uses HFMA2.MMA to set registers.
  if (is("FADD", "FMUL", "FFMA", "FMNMX", "HADD2", "HMUL2", "HFMA2") && opcode != "HFMA2.MMA")
    return Kind::floating_point;
  if (is("BAR")) return Kind::barrier;
  if (is("MEMBAR")) return Kind::fence;
  if (is("NANOSLEEP")) return Kind::sleep;
  return is("BRA", "BRX", "CALL", "RET", "BSSY", "BSYNC") ? Kind::branch : Kind::other;
}

const char* name_of(InstructionKind kind) {
  constexpr std::array kNames{"global loads",
                              "global stores",
                              "shared loads and stores",
                              "local loads and stores",
                              "atomics",
                              "Tensor Core instructions",
                              "FP64 instructions",
                              "divisions",
                              "special functions",
                              "conversions",
                              "floating-point instructions",
                              "barriers",
                              "memory fences",
                              "sleeps",
                              "branches",
                              "integer and other instructions"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Code::Code(const Disassembly& listing, const std::vector<Line>& lines, const Profile* profile,
           int capability) {
  const std::vector<int> depths = depths_in(listing);
  for (std::size_t i = 0; i < listing.size(); ++i) {
    const Instruction& instruction = listing[i];
    if (instruction.opcode == "NOP") continue;
    Weighed each;
    each.kind = kind_of(instruction.opcode);
    each.bytes = bytes_of(instruction.opcode);
    each.ends_a_loop = instruction.target && *instruction.target < instruction.offset;
    each.is_in_a_loop = depths[i] > 0;
    each.line = lines.at(i);
    if (profile == nullptr) {
      guess_counts(each, instruction, depths[i]);
    } else if (const auto counted = profile->instructions.find(instruction.offset);
               counted != profile->instructions.end()) {
      each.counts = counted->second;
    }
    each.cycles = cycles_of(each, instruction.opcode, capability);
    // What never runs explains nothing.
    if (each.counts.executed > 0) instructions_.push_back(std::move(each));
  }
}

double Code::total(const Weight& weight) const {
  double sum = 0;
  for (const Weighed& each : instructions_) sum += weight(each);
  return sum;
}

Line Code::line_that_grew(const Code& before, const Weight& weight) const {
  std::map<std::string, double> growth;
  for (const Weighed& each : before.instructions_) growth[each.line.key()] -= weight(each);
  for (const Weighed& each : instructions_) growth[each.line.key()] += weight(each);
  const auto most = std::ranges::max_element(instructions_, {}, [&](const Weighed& each) {
    return std::tuple{weight(each) > 0, growth.at(each.line.key()), weight(each)};
  });
  return most == instructions_.end() ? Line{} : most->line;
}

Weight only(InstructionKind kind, Weight weight) {
  return [kind, weight = std::move(weight)](const Weighed& each) {
    return each.kind == kind ? weight(each) : 0;
  };
}

}  // namespace kg::gate
