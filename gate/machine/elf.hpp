// Reads ELF images in memory, the host's and the device's alike.
#pragma once

#include <fmt/format.h>
#include <gelf.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "machine/cubin.hpp"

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

// The contents of each readable section, by name. They last as long as `elf`.
inline std::map<std::string_view, std::string_view> sections_of(Elf* elf) {
  std::size_t name_table = 0;
  if (elf_getshdrstrndx(elf, &name_table) != 0) return {};
  std::map<std::string_view, std::string_view> sections;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* name = elf_strptr(elf, name_table, header.sh_name);
    if (name != nullptr && !contents_of(section).empty()) sections[name] = contents_of(section);
  }
  return sections;
}

// An info section is a list of {format, attribute, 16-bit value}. In format 4 the value is the length of data
// that follows. This gives that data for one attribute.
inline std::vector<std::string_view> attributes_in(std::string_view info, std::uint8_t attribute) {
  struct Record {
    std::uint8_t format;
    std::uint8_t attribute;
    std::uint16_t value;
  };
  std::vector<std::string_view> found;
  std::size_t at = 0;
  while (const auto record = read_at<Record>(info, at)) {
    at += sizeof(Record);
    if (record->format != 4) continue;
    if (record->attribute == attribute) found.push_back(info.substr(at, record->value));
    at += record->value;
  }
  return found;
}

// Calls `visit` with each cubin that lies in `bytes` uncompressed.
void for_each_cubin(std::string_view bytes, const auto& visit) {
  for (auto at = bytes.find(ELFMAG); at != std::string_view::npos; at = bytes.find(ELFMAG, at + 1)) {
    const ElfHandle elf = open_elf(bytes.substr(at));
    GElf_Ehdr header{};
    if (elf && gelf_getehdr(elf.get(), &header) != nullptr && header.e_machine == EM_CUDA) visit(elf.get());
  }
}

std::vector<KernelCode> kernels_of(Elf* cubin);

// nvcc puts a hash of the source's path into the names of what is local to it. This makes those zero.
std::string without_path_hashes(std::string bytes);

// FNV-1a, because the value is stored and must not depend on a library's version.
inline std::string hash_of(std::string_view code) {
  std::uint64_t hash = 0xCBF29CE484222325ULL;
  for (const char byte : code) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3ULL;
  return fmt::format("{:016x}", hash);
}

}  // namespace kg::machine
