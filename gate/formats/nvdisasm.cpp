#include "formats/nvdisasm.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <cstdlib>
#include <sstream>

#include "model/text.hpp"

namespace kg::gate {
namespace {

// //## File "helper.cuh", line 12 inlined at "kernel.cu", line 58
std::optional<SourceLine> source_line_in(const std::string& line) {
  constexpr std::string_view kStart = "//## File \"";
  constexpr std::string_view kNumber = "\", line ";
  const std::size_t end = line.find(kNumber);
  if (!line.starts_with(kStart) || end == std::string::npos || end < kStart.size()) return std::nullopt;
  return SourceLine{line.substr(kStart.size(), end - kStart.size()),
                    static_cast<int>(std::strtol(line.c_str() + end + kNumber.size(), nullptr, 10))};
}

// /*0170*/  @!P0 BRA `(.L_x_41) ;
std::optional<Instruction> instruction_in(const std::string& line) {
  std::istringstream words{line};
  std::string offset;
  std::string opcode;
  words >> offset >> opcode;
  if (opcode.starts_with('@')) words >> opcode;
  if (!offset.starts_with("/*") || !offset.ends_with("*/") || opcode.empty()) return std::nullopt;
  return Instruction{std::strtoull(offset.c_str() + 2, nullptr, 16), opcode.substr(0, opcode.find(';'))};
}

std::string label_in(const std::string& line) {
  const std::size_t start = line.find("`(");
  return start == std::string::npos ? "" : line.substr(start + 2, line.find(')', start) - start - 2);
}

}  // namespace

Disassembly parse_listing(const std::string& text) {
  Disassembly listing;
  std::vector<SourceLine> lines;
  bool lines_are_complete = false;
  bool is_in_a_slow_path = false;
  std::map<std::string, std::size_t> labels;    // the index of the instruction after each
  std::map<std::size_t, std::string> branches;  // the label that each goes to
  for (std::string line : lines_of(text)) {
    boost::trim(line);
    if (const std::optional<SourceLine> source = source_line_in(line)) {
      if (std::exchange(lines_are_complete, false)) lines.clear();
      lines.push_back(*source);
    } else if (std::optional<Instruction> instruction = instruction_in(line)) {
      lines_are_complete = true;
      instruction->lines = lines;
      instruction->is_in_a_slow_path = is_in_a_slow_path;
      if (instruction->opcode.starts_with("BRA")) branches[listing.size()] = label_in(line);
      listing.push_back(std::move(*instruction));
    } else if (line.ends_with(':')) {
      labels[line.substr(0, line.size() - 1)] = listing.size();
      if (line.starts_with('$')) is_in_a_slow_path = line.starts_with("$__internal");
    }
  }
  for (const auto& [index, label] : branches) {
    if (const auto found = labels.find(label); found != labels.end() && found->second < listing.size())
      listing[index].target = listing[found->second].offset;
  }
  return listing;
}

}  // namespace kg::gate
