#include "machine/line_table.hpp"

#include <algorithm>
#include <filesystem>

namespace kg::machine {
namespace {

// Past the end it gives zeros.
struct Cursor {
  std::string_view rest;

  std::string_view take(std::uint64_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  unsigned byte() { return rest.empty() ? 0 : static_cast<unsigned char>(take(1).front()); }
  std::string_view text() {
    const std::string_view taken = take(rest.find('\0'));
    take(1);
    return taken;
  }
  // In LEB128.
  std::uint64_t number(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const std::uint64_t next = byte();
      value |= (next & 0x7FU) << shift;
      if (next < 0x80) return is_signed && next >= 0x40 ? value - (std::uint64_t{0x80} << shift) : value;
    }
    return value;
  }
};

}  // namespace

LineTable::LineTable(std::string_view section) : section_(section) {
  constexpr std::size_t kPlaceOfLineBase = 12;
  Cursor cursor{section};
  cursor.take(kPlaceOfLineBase);
  line_base_ = static_cast<int>(cursor.byte() ^ 0x80U) - 0x80;
  line_range_ = cursor.byte();
  operands_ = cursor.take(std::max(cursor.byte(), 1U) - 1);
  std::vector<std::filesystem::path> folders(1);
  for (std::string_view folder = cursor.text(); !folder.empty(); folder = cursor.text())
    folders.emplace_back(folder);
  for (std::string_view name = cursor.text(); !name.empty(); name = cursor.text()) {
    const std::uint64_t folder = cursor.number();
    files_.push_back(folders[folder < folders.size() ? folder : 0] / name);
    cursor.number();  // its time
    cursor.number();  // its size
  }
}

std::pair<std::string, std::size_t> LineTable::first_line_after(std::uint64_t place) const {
  enum Opcode : std::uint8_t { extended = 0, copy = 1, advance_line = 3, set_file = 4 };
  Cursor cursor{section_};
  cursor.take(place + sizeof(std::uint64_t));
  std::uint64_t file = 1;
  std::uint64_t line = 1;
  while (!cursor.rest.empty() && line_range_ != 0) {
    const unsigned opcode = cursor.byte();
    const auto special = static_cast<int>(opcode) - static_cast<int>(operands_.size()) - 1;
    if (special >= 0)
      line += static_cast<std::uint64_t>(line_base_ + special % static_cast<int>(line_range_));
    if (special >= 0 || opcode == copy) return {file - 1 < files_.size() ? files_[file - 1] : "", line};
    if (opcode == extended) {
      cursor.take(cursor.number());
    } else if (opcode == advance_line) {
      line += cursor.number(true);
    } else if (opcode == set_file) {
      file = cursor.number();
    } else {
      for (int count = 0; count < operands_[opcode - 1]; ++count) cursor.number();
    }
  }
  return {};
}

}  // namespace kg::machine
