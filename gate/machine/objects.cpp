#include "machine/objects.hpp"

#include <algorithm>
#include <array>

#include "machine/elf.hpp"

namespace kg::machine {
namespace {

struct Section {
  std::string_view name;
  GElf_Shdr header;
  std::string_view bytes;

  [[nodiscard]] bool is_a_fatbin() const { return name == ".nv_fatbin" || name == "__nv_relfatbin"; }
  [[nodiscard]] bool only_describes() const {
    constexpr std::array kStarts{".debug_",  ".nv_debug_",     ".nv.merc.debug_", ".nv.merc.nv_debug_",
                                 ".comment", ".note.nv.tkinfo"};
    return std::ranges::any_of(kStarts, [&](const char* start) { return name.starts_with(start); });
  }
};

// By their indices. Empty if one cannot be read.
std::vector<Section> all_sections(Elf* elf) {
  std::size_t names = 0;
  if (elf == nullptr || elf_getshdrstrndx(elf, &names) != 0) return {};
  std::vector<Section> sections(1);
  for (Elf_Scn* each = elf_nextscn(elf, nullptr); each != nullptr; each = elf_nextscn(elf, each)) {
    GElf_Shdr header{};
    const char* name =
        gelf_getshdr(each, &header) == nullptr ? nullptr : elf_strptr(elf, names, header.sh_name);
    if (name == nullptr) return {};
    sections.push_back({name, header, contents_of(each)});
  }
  return sections;
}

// One piece of a fatbin: a cubin or PTX, for one architecture.
struct Image {
  bool is_ptx = false;
  std::uint32_t architecture = 0;
  std::uint64_t features = 0;  // as of sm_90a or sm_100f
  std::string_view bytes;

  [[nodiscard]] bool is_readable() const { return bytes.starts_with(ELFMAG); }
};

// Nothing if its layout is not the one that we know.
std::optional<std::vector<Image>> images_in(std::string_view fatbin) {
  struct Header {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t bytes;
    std::uint64_t bytes_of_images;
  };
  struct ImageHeader {
    std::uint16_t kind;
    std::uint16_t version;
    std::uint32_t bytes;
    std::uint64_t bytes_of_image;
    std::array<std::uint32_t, 3> others;
    std::uint32_t architecture;
    std::uint64_t name;
    std::uint64_t flags;
  };
  constexpr std::uint64_t kFeatureFlags = 0x300000;
  const std::optional<Header> header = read_at<Header>(fatbin, 0);
  if (!header || header->magic != 0xBA55ED50 || header->bytes + header->bytes_of_images != fatbin.size())
    return std::nullopt;
  std::vector<Image> images;
  for (std::string_view rest = fatbin.substr(std::min<std::size_t>(header->bytes, fatbin.size()));
       !rest.empty();) {
    const std::optional<ImageHeader> image = read_at<ImageHeader>(rest, 0);
    if (!image || image->bytes < sizeof(ImageHeader) || image->bytes > rest.size() ||
        image->bytes_of_image > rest.size() - image->bytes)
      return std::nullopt;
    images.push_back({image->kind == 1, image->architecture, image->flags & kFeatureFlags,
                      rest.substr(image->bytes, image->bytes_of_image)});
    rest.remove_prefix(image->bytes + image->bytes_of_image);
  }
  return images;
}

std::string digest_of_elf(std::string_view bytes);

std::string digest_of_fatbin(std::string_view fatbin) {
  const std::optional<std::vector<Image>> images = images_in(fatbin);
  if (!images) return hash_of(fatbin);
  std::string all;
  for (const Image& image : *images) {
    // PTX holds line numbers. The cubin that was made from it, and quotes it, stands for it.
    const auto stands_for_it = [&](const Image& other) {
      return image.is_ptx && other.is_readable() && other.architecture == image.architecture &&
             other.features == image.features &&
             other.bytes.find(fmt::format(".target sm_{}", image.architecture)) != std::string_view::npos;
    };
    all += fmt::format("{} {}\n", image.architecture,
                       std::ranges::any_of(*images, stands_for_it) ? "" : digest_of_elf(image.bytes));
  }
  return all;
}

std::string digest_of_elf(std::string_view bytes) {
  const ElfHandle elf = open_elf(bytes);
  const std::vector<Section> sections = all_sections(elf.get());
  GElf_Ehdr file{};
  if (sections.size() < 2 || gelf_getehdr(elf.get(), &file) == nullptr) return hash_of(bytes);
  const auto section_at = [&](std::size_t index) {
    return index < sections.size() ? sections[index] : Section{};
  };
  std::string all = fmt::format("{} {}\n", file.e_machine, file.e_flags);
  for (const Section& section : sections) {
    const GElf_Shdr& header = section.header;
    const bool is_a_relocation = header.sh_type == SHT_RELA || header.sh_type == SHT_REL;
    if (section.only_describes() || header.sh_type == SHT_STRTAB || header.sh_type == SHT_SYMTAB ||
        (is_a_relocation && section_at(header.sh_info).only_describes()))
      continue;
    all += fmt::format("{} {} {} {} {} ", section.name, header.sh_type, header.sh_flags, header.sh_info,
                       header.sh_addralign);
    all += section.is_a_fatbin() ? digest_of_fatbin(section.bytes)
                                 : fmt::format("{} {}\n", header.sh_size, hash_of(section.bytes));
  }
  for (const auto& [name, entry] : symbols_of(elf.get())) {
    const Section home = section_at(entry.st_shndx);
    // Relocations count the symbols, so each keeps its line.
    if (GELF_ST_TYPE(entry.st_info) != STT_FILE && !home.only_describes()) {
      all += fmt::format("{} {} {} {} {} {}", name, entry.st_info, entry.st_other, entry.st_shndx,
                         entry.st_value, home.is_a_fatbin() ? 0 : entry.st_size);
    }
    all += '\n';
  }
  return hash_of(all);
}

}  // namespace

std::string digest_of_code(std::string object) {
  return digest_of_elf(without_path_hashes(std::move(object)));
}

bool holds_text(std::string_view object, std::string_view text) {
  const ElfHandle elf = open_elf(object);
  const std::vector<Section> sections = all_sections(elf.get());
  return sections.empty() || std::ranges::any_of(sections, [&](const Section& section) {
           const bool is_loaded = (section.header.sh_flags & SHF_ALLOC) != 0 && !section.is_a_fatbin();
           return section.name.starts_with(".gnu.lto_") ||
                  (is_loaded && section.bytes.find(text) != std::string_view::npos);
         });
}

bool has_unreadable_kernels(std::string_view object) {
  const ElfHandle elf = open_elf(object);
  return std::ranges::any_of(all_sections(elf.get()), [](const Section& section) {
    const std::optional<std::vector<Image>> images = images_in(section.bytes);
    return section.is_a_fatbin() && (!images || std::ranges::none_of(*images, &Image::is_readable));
  });
}

}  // namespace kg::machine
