// Reads ELF images in memory, the host's and the device's alike.
#pragma once

#include <fmt/format.h>
#include <gelf.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace kg::machine {

template <class T>
std::optional<T> read_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value{};
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

// The image that `bytes` start with, or null.
inline ElfHandle open_elf(std::string_view bytes) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);  // libelf's initialisation
  // libelf writes to the bytes only when it is asked to change the image.
  return {elf_memory(const_cast<char*>(bytes.data()), bytes.size()), elf_end};
}

// Empty if it cannot be read.
inline std::string_view contents_of(Elf_Scn* section) {
  const Elf_Data* data = elf_rawdata(section, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

struct Symbol {
  std::string_view name;
  GElf_Sym entry;
};

// In the order of their table.
inline std::vector<Symbol> symbols_of(Elf* elf) {
  std::vector<Symbol> symbols;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym entry{};
    for (int i = 0; gelf_getsym(table, i, &entry) != nullptr; ++i) {
      const char* name = elf_strptr(elf, header.sh_link, entry.st_name);
      symbols.push_back({name == nullptr ? "" : name, entry});
    }
  }
  return symbols;
}

// FNV-1a, because the value is stored and must not depend on a library's version.
inline std::string hash_of(std::string_view code) {
  std::uint64_t hash = 0xCBF29CE484222325ULL;
  for (const char byte : code) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3ULL;
  return fmt::format("{:016x}", hash);
}

}  // namespace kg::machine
