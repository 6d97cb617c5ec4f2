#include "trace/race/device_functions.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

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

std::string text_at(std::string_view file, std::uint64_t place) {
  const std::string_view rest = file.substr(std::min<std::uint64_t>(place, file.size()));
  return std::string{rest.substr(0, rest.find('\0'))};
}

}  // namespace

DeviceFunctions::DeviceFunctions(std::string_view cubin) {
  constexpr std::int32_t kDirectCalls = -1;
  if (!cubin.starts_with(ELFMAG)) return;
  const auto file = entry_at<Elf64_Ehdr>(cubin, 0, 0);
  const auto section = [&](std::uint64_t index) { return entry_at<Elf64_Shdr>(cubin, file.e_shoff, index); };
  for (std::uint64_t index = 0; index < file.e_shnum; ++index) {
    const Elf64_Shdr graph = section(index);
    if (text_at(cubin, section(file.e_shstrndx).sh_offset + graph.sh_name) != ".nv.callgraph") continue;
    const Elf64_Shdr symbols = section(graph.sh_link);
    const auto symbol = [&](std::int32_t number) {
      return entry_at<Elf64_Sym>(cubin, symbols.sh_offset, static_cast<std::uint32_t>(number));
    };
    const auto name_of = [&](const Elf64_Sym& entry) {
      return text_at(cubin, section(symbols.sh_link).sh_offset + entry.st_name);
    };
    // It holds pairs of a caller and a callee. A negative callee starts a list.
    using Record = std::array<std::int32_t, 2>;
    std::int32_t list = 0;
    for (std::uint64_t i = 0; i < std::min(graph.sh_size, cubin.size()) / sizeof(Record); ++i) {
      const auto [caller, callee] = entry_at<Record>(cubin, graph.sh_offset, i);
      if (callee < 0) list = callee;
      if (callee < 0 || list != kDirectCalls) continue;
      // The driver brings the undefined ones. One that ptxas has copied into its caller starts within that.
      if (const Elf64_Sym entry = symbol(callee); entry.st_shndx != SHN_UNDEF && entry.st_value == 0)
        calls_[name_of(symbol(caller))].push_back(
            {name_of(entry), static_cast<std::uint32_t>(entry.st_size)});
    }
  }
}

std::vector<DeviceFunction> DeviceFunctions::called_by(const std::string& kernel) const {
  std::vector<DeviceFunction> found{{kernel}};
  std::set<std::string> seen{kernel};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const auto calls = calls_.find(found[next].symbol);
    if (calls == calls_.end()) continue;
    for (const DeviceFunction& callee : calls->second) {
      if (seen.insert(callee.symbol).second) found.push_back(callee);
    }
  }
  found.erase(found.begin());
  return found;
}

}  // namespace kg::trace
