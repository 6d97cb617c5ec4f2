#include "machine/definitions.hpp"

#include <algorithm>
#include <array>

#include "machine/elf.hpp"
#include "machine/line_table.hpp"

namespace kg::machine {
namespace {

class Meanings {
 public:
  explicit Meanings(Elf* cubin) : cubin_(cubin) {
    for (const Symbol& symbol : symbols_) {
      if (GELF_ST_TYPE(symbol.entry.st_info) != STT_SECTION && symbol.entry.st_size != 0 &&
          home_of(symbol).begin() == section(".nv.constant3").begin())
        constants_[symbol.entry.st_value] = &symbol;
    }
  }

  // The symbols that a section refers to, by the places where it does.
  [[nodiscard]] std::map<std::uint64_t, const Symbol*> references_in(const std::string& name) const {
    std::map<std::uint64_t, const Symbol*> found;
    for (const auto& [start, bytes] : {std::pair{".rel", sizeof(Elf64_Rel)}, {".rela", sizeof(Elf64_Rela)}}) {
      const std::string_view table = section(start + name);
      for (std::size_t at = 0; const auto entry = read_at<Elf64_Rel>(table, at); at += bytes) {
        if (ELF64_R_SYM(entry->r_info) < symbols_.size())
          found[entry->r_offset] = &symbols_[ELF64_R_SYM(entry->r_info)];
      }
    }
    return found;
  }

  [[nodiscard]] std::string_view section(std::string_view name) const {
    const auto found = sections_.find(name);
    return found == sections_.end() ? std::string_view{} : found->second;
  }

  [[nodiscard]] std::string of(const KernelCode& code) {
    constexpr std::uint8_t kClusterShape = 0x3D;
    std::string all = fmt::format("{} {} ", code.max_threads, shared_bytes_of(code));
    for (const std::string_view shape : attributes_in(section(".nv.info." + code.symbol), kClusterShape))
      all += shape;
    for (const auto& [place, symbol] : references_in(".text." + code.symbol)) all += describe(*symbol);
    std::vector<Encoding> instructions;
    const std::string_view text = section(".text." + code.symbol);
    while (const auto next = read_at<Encoding>(text, instructions.size() * sizeof(Encoding))) {
      instructions.push_back(*next);
      all += take_constant(instructions);
    }
    return hash_of(all.append(reinterpret_cast<const char*>(instructions.data()),
                              instructions.size() * sizeof(Encoding)));
  }

 private:
  using Encoding = std::array<std::uint64_t, 2>;

  [[nodiscard]] std::string_view home_of(const Symbol& symbol) const {
    return contents_of(elf_getscn(cubin_, symbol.entry.st_shndx));
  }

  [[nodiscard]] std::uint64_t shared_bytes_of(const KernelCode& code) const {
    if (code.symbol_index >= symbols_.size()) return 0;
    const auto found = shared_.find(symbols_[code.symbol_index].entry.st_shndx);
    return found == shared_.end() ? 0 : found->second;
  }

  // By the index of the kernel's code.
  [[nodiscard]] std::map<std::size_t, std::uint64_t> shared_sizes() const {
    std::map<std::size_t, std::uint64_t> sizes;
    for (Elf_Scn* each = elf_nextscn(cubin_, nullptr); each != nullptr; each = elf_nextscn(cubin_, each)) {
      GElf_Shdr header{};
      if (gelf_getshdr(each, &header) != nullptr && header.sh_type == SHT_NOBITS)
        sizes[header.sh_info] += header.sh_size;
    }
    return sizes;
  }

  const std::string& describe(const Symbol& symbol) {
    const auto [known, is_new] = described_.try_emplace(&symbol);
    // The compiler numbers its own strings, and they may hold the source's path.
    if (!is_new || symbol.name.starts_with('$') || symbol.name.starts_with("__unnamed_"))
      return known->second;
    known->second = without_path_hashes(kernel_name(std::string{symbol.name}));
    const std::string_view home = home_of(symbol);
    if (GELF_ST_TYPE(symbol.entry.st_info) != STT_FUNC && symbol.entry.st_value < home.size())
      known->second += hash_of(home.substr(symbol.entry.st_value, symbol.entry.st_size));
    return known->second;
  }

  // If the last instruction reads c[3], which holds __constant__ variables, or c[4], which holds addresses,
  // this clears the offset and says what lies there.
  std::string take_constant(std::vector<Encoding>& instructions) {
    constexpr std::uint64_t kLoad = 0xB82;         // LDC
    constexpr std::uint64_t kUniformLoad = 0x7AC;  // LDCU
    constexpr std::uint64_t kMove = 0x802;         // MOV of a number
    constexpr std::uint64_t kNoRegister = 0xFF;
    const auto field = [](std::uint64_t bits, unsigned first, unsigned count) {
      return bits >> first & ((1ULL << count) - 1);
    };
    std::uint64_t* bits = instructions.back().data();
    const std::uint64_t opcode = field(*bits, 0, 12);
    const std::uint64_t bank = field(*bits, 54, 5);
    const bool has_a_constant_operand = opcode >> 9U == 3 || opcode >> 9U == 5;
    if (!has_a_constant_operand || (bank != 3 && bank != 4)) return "";
    unsigned first = opcode == kUniformLoad ? 37 : 38;
    // A function's address is loaded from the offset in a register.
    if (const std::uint64_t index = field(*bits, 24, 8);
        bank == 4 && opcode == kLoad && index != kNoRegister) {
      const auto move =
          std::ranges::find_if(instructions.rbegin(), instructions.rend(), [&](const Encoding& each) {
            return field(each[0], 0, 12) == kMove && field(each[0], 16, 8) == index;
          });
      if (move == instructions.rend()) return "";
      bits = move->data();
      first = 32;
    }
    const std::uint64_t offset = field(*bits, first, 16);
    const auto& symbols = bank == 3 ? constants_ : addresses_;
    const auto next = symbols.upper_bound(offset);
    if (next == symbols.begin()) return "";
    *bits ^= offset << first;
    return fmt::format("{}+{} ", describe(*std::prev(next)->second), offset - std::prev(next)->first);
  }

  Elf* cubin_;
  std::map<std::string_view, std::string_view> sections_ = sections_of(cubin_);
  std::vector<Symbol> symbols_ = symbols_of(cubin_);
  std::map<std::size_t, std::uint64_t> shared_ = shared_sizes();
  std::map<std::uint64_t, const Symbol*> addresses_ = references_in(".nv.constant4");
  std::map<std::uint64_t, const Symbol*> constants_;
  std::map<const Symbol*, std::string> described_;
};

}  // namespace

std::vector<Definition> definitions_in(std::string_view object) {
  std::vector<Definition> all;
  for_each_cubin(object, [&](Elf* cubin) {
    Meanings meanings{cubin};
    const LineTable table{meanings.section(".debug_line")};
    std::map<std::string_view, std::uint64_t> starts;
    for (const auto& [place, symbol] : meanings.references_in(".debug_line"))
      starts.emplace(symbol->name, place);
    for (const KernelCode& code : kernels_of(cubin)) {
      Definition& definition = all.emplace_back(Definition{code, meanings.of(code)});
      if (starts.contains(code.symbol))
        std::tie(definition.file, definition.line) = table.first_line_after(starts[code.symbol]);
    }
  });
  return all;
}

}  // namespace kg::machine
