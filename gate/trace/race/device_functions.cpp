#include "trace/race/device_functions.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>

namespace kg::trace {
namespace {

// All zero where the file ends too soon.
template <class T>
T entry_at(std::string_view file, std::uint64_t table, std::uint64_t index) {
  T entry{};
  if (table <= file.size() && index < (file.size() - table) / sizeof entry)
    std::memcpy(&entry, file.substr(table + index * sizeof entry, sizeof entry).begin(), sizeof entry);
  return entry;
}

}  // namespace

std::vector<DeviceFunction> device_functions_in(std::string_view cubin) {
  constexpr unsigned kIsAKernel = 0x10;
  if (!cubin.starts_with(ELFMAG)) return {};
  const auto file = entry_at<Elf64_Ehdr>(cubin, 0, 0);
  const auto section = [&](std::uint64_t index) { return entry_at<Elf64_Shdr>(cubin, file.e_shoff, index); };
  std::vector<DeviceFunction> functions;
  for (std::uint64_t index = 0; index < file.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_SYMTAB || table.sh_size > cubin.size()) continue;
    for (std::uint64_t i = 0; i < table.sh_size / sizeof(Elf64_Sym); ++i) {
      const auto symbol = entry_at<Elf64_Sym>(cubin, table.sh_offset, i);
      // A function that ptxas has copied into a kernel starts within that kernel's section.
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || (symbol.st_other & kIsAKernel) != 0 ||
          symbol.st_shndx == SHN_UNDEF || symbol.st_value != 0)
        continue;
      const std::string_view name = cubin.substr(
          std::min<std::uint64_t>(section(table.sh_link).sh_offset + symbol.st_name, cubin.size()));
      functions.push_back(
          {std::string{name.substr(0, name.find('\0'))}, static_cast<std::uint32_t>(symbol.st_size)});
    }
  }
  return functions;
}

}  // namespace kg::trace
