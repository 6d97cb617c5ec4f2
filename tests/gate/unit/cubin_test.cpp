#include "machine/cubin.hpp"

#include <elf.h>
#include <gmock/gmock.h>

#include <array>
#include <cstdint>

namespace {

using kg::machine::kernels_in;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

// The smallest image with a kernel: "k", for sm_90, with launch bounds of 32 x 4 x 2.
struct Cubin {
  Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, 0, 8},
      .e_machine = EM_CUDA,
      .e_shoff = offsetof(Cubin, sections),
      .e_flags = 90U << 8U,
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = 4,
      .e_shstrndx = 1};
  std::array<char, 24> names{"\0.text.k\0.nv.info.k"};
  std::array<char, 8> code{"foobar"};
  std::array<std::uint32_t, 4> info{0x000C0504, 32, 4, 2};
  std::array<Elf64_Shdr, 4> sections{
      {{},
       {.sh_type = SHT_STRTAB, .sh_offset = offsetof(Cubin, names), .sh_size = sizeof(names)},
       {.sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = offsetof(Cubin, code), .sh_size = 6},
       {.sh_name = 9, .sh_type = SHT_LOPROC, .sh_offset = offsetof(Cubin, info), .sh_size = sizeof(info)}}};

  Elf64_Shdr& code_section() { return sections[2]; }
  [[nodiscard]] std::string bytes() const { return {reinterpret_cast<const char*>(this), sizeof(Cubin)}; }
};

auto is_the_kernel(int architecture) {
  return FieldsAre("k", architecture, 256, "85944171f73967e8", 0, IsEmpty(), testing::_, 0,
                   testing::_);  // FNV-1a of "foobar"
}

TEST(Cubins, AreFoundAtAnyOffsetInBothAbis) {
  Cubin older;
  older.header.e_ident[EI_ABIVERSION] = 7;
  older.header.e_flags = 75;
  EXPECT_THAT(kernels_in(ELFMAG "x" + Cubin{}.bytes() + "xx" + older.bytes()),
              ElementsAre(is_the_kernel(90), is_the_kernel(75)));
}

TEST(Cubins, AreToldFromHostCode) {
  Cubin host;
  host.header.e_machine = EM_X86_64;
  EXPECT_THAT(kernels_in(host.bytes()), IsEmpty());
}

TEST(Cubins, GiveNoHashOfCodeThatIsNotThere) {
  Cubin too_long;
  too_long.code_section().sh_size = sizeof(Cubin);
  EXPECT_THAT(kernels_in(too_long.bytes()), IsEmpty());
  Cubin without_contents;
  without_contents.code_section().sh_type = SHT_NOBITS;
  EXPECT_THAT(kernels_in(without_contents.bytes()), IsEmpty());
}

TEST(Cubins, MayBeCutOrDamagedAnywhere) {
  const std::string whole = Cubin{}.bytes();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    EXPECT_THAT(kernels_in(whole.substr(0, at)), IsEmpty()) << at;
    for (const char byte : {'\0', '\x01', '\x08', '\xFF'}) {
      std::string damaged = whole;
      damaged[at] = byte;
      EXPECT_THAT(kernels_in(damaged + whole), testing::Contains(is_the_kernel(90))) << at;
    }
  }
}

}  // namespace
