// Reads as much of a cubin's .debug_line, which is DWARF 2, as says where a function begins.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kg::machine {

class LineTable {
 public:
  explicit LineTable(std::string_view section);

  // The file and line of the first instruction of the function whose address stands at `place`. "" if
  // unknown.
  [[nodiscard]] std::pair<std::string, std::size_t> first_line_after(std::uint64_t place) const;

 private:
  std::string_view section_;
  int line_base_ = 0;
  unsigned line_range_ = 0;
  std::string_view operands_;  // how many each standard opcode has
  std::vector<std::string> files_;
};

}  // namespace kg::machine
