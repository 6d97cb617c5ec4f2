#include "builds/packs/relocation.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "builds/folders.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

std::string link_as_long_as(const std::string& name, const fs::path& target, const fs::path& scratch) {
  constexpr std::size_t kLongestName = 200;
  constexpr std::size_t kRandomLetters = 8;
  constexpr int kTries = 50;
  std::random_device random;
  for (std::string folder : {scratch.string() + '/', std::string{"/tmp/"}, std::string{"/"}}) {
    while (name.size() > folder.size() + kLongestName)
      fs::create_directory(folder += std::string(kLongestName / 2, '_') + '/');
    for (int attempt = 0; attempt < kTries && name.size() > folder.size(); ++attempt) {
      std::string link = folder;
      for (std::size_t i = 0; i < kRandomLetters; ++i) link += static_cast<char>('a' + random() % 26);
      link.resize(name.size(), '_');
      std::error_code refused;
      fs::create_directory_symlink(target, link, refused);
      if (!refused) return link;
    }
  }
  throw InputError{
      "The pack was made in " + name +
      ", and no folder with so short a path can be made here; make it in one with a longer path"};
}

bool is_in_a_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '_' ||
         letter == '.';
}

}  // namespace

void Relocation::Link::operator()(const std::string* path) const {
  const std::unique_ptr<const std::string> owned{path};
  unlink(path->c_str());
}

Relocation::Relocation(const std::vector<PackedFolder>& folders, const fs::path& tree,
                       const fs::path& scratch) {
  std::map<std::string, fs::path> by_name;
  for (const PackedFolder& folder : folders) by_name.emplace(folder.name, folder.real);
  for (const auto& [name, real] : by_name) {
    // A folder inside another moves with that one, unless a link leads to it.
    const auto moves_with = [&, &inner = name, &place = real](const Move& outer) {
      return is_within(inner, outer.from) &&
             (by_name.at(outer.from) / fs::path{inner}.lexically_relative(outer.from) / "")
                     .lexically_normal() == place / "";
    };
    if (std::ranges::any_of(moves_, moves_with)) continue;
    // Before those that it lies in, so that its longer name is found first.
    moves_.insert(moves_.begin(),
                  Move{name, std::unique_ptr<const std::string, Link>{new std::string{
                                 link_as_long_as(name, tree / real.relative_path(), scratch)}}});
  }
}

bool Relocation::replace_in(std::span<char> bytes) const {
  const std::string_view text{bytes.data(), bytes.size()};
  bool has_found = false;
  for (std::size_t at = text.find('/'); at != std::string_view::npos; at = text.find('/', at + 1)) {
    for (const Move& move : moves_) {
      const std::size_t end = at + move.from.size();
      if (!text.substr(at).starts_with(move.from) || (end < text.size() && is_in_a_name(text[end]))) continue;
      // Any byte can come before a path in a binary file. But a name such as /src ends many other paths.
      if (at != 0 && move.from.rfind('/') == 0 && is_in_a_name(text[at - 1])) continue;
      std::ranges::copy(*move.to, bytes.begin() + static_cast<std::ptrdiff_t>(at));
      has_found = true;
      at = end - 1;
      break;
    }
  }
  return has_found;
}

std::string Relocation::moved(std::string text) const {
  replace_in(text);
  return text;
}

void Relocation::move(const fs::path& file) const {
  if (fs::is_symlink(file)) {
    const std::string target = moved(fs::read_symlink(file));
    fs::remove(file);
    fs::create_symlink(target, file);
    return;
  }
  const std::size_t size = fs::file_size(file);
  if (size == 0) return;
  const fs::file_time_type time = fs::last_write_time(file);
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write, fs::perm_options::add);
  const Descriptor opened{open(file.c_str(), O_RDWR | O_CLOEXEC)};
  void* bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, opened.get(), 0);
  if (bytes == MAP_FAILED) throw InputError{file.string(), std::strerror(errno)};
  const bool has_changed = replace_in({static_cast<char*>(bytes), size});
  munmap(bytes, size);
  if (has_changed) fs::last_write_time(file, time);
}

}  // namespace kg::gate
