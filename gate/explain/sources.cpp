#include "explain/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "builds/folders.hpp"
#include "formats/encoding.hpp"
#include "support/files.hpp"
#include "support/git.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

struct SourceFile {
  fs::path path;
  std::vector<std::string> lines;
  bool is_the_projects = false;
  bool differs = false;
};

// By the name that the machine code gives.
using SourceFiles = std::map<std::string, SourceFile>;

// A file may have been installed or copied before it was compiled. This finds the one in the repository.
fs::path original_of(const fs::path& file, const fs::path& repository,
                     const std::vector<std::string>& tracked) {
  fs::path original;
  for (const std::string& name : tracked) {
    if (!name.ends_with(file.filename().string()) || !have_same_bytes(repository / name, file)) continue;
    std::error_code absent;
    if (original.empty() || fs::equivalent(repository / name, file, absent)) original = repository / name;
  }
  return original;
}

// A base that has reused the change's objects names the files in `changes_dir`, and means its own.
SourceFiles files_behind(const Disassembly& listing, const fs::path& source_dir,
                         const fs::path& changes_dir) {
  const fs::path repository = repository_of(source_dir);
  const std::vector<std::string> tracked =
      repository.empty() ? std::vector<std::string>{}
                         : lines_of(ask_git(repository, {"ls-files", "-z", "--cached"}), '\0');
  SourceFiles files;
  for (const Instruction& instruction : listing) {
    for (const SourceLine& line : instruction.lines) {
      const auto [place, is_new] = files.try_emplace(line.file);
      if (!is_new) continue;
      SourceFile& file = place->second;
      file.path = (source_dir / line.file).lexically_normal();
      if (is_within(file.path, changes_dir) && !is_within(file.path, source_dir))
        file.path = source_dir / file.path.lexically_relative(changes_dir);
      if (std::error_code absent; !fs::is_regular_file(file.path, absent)) continue;
      file.lines = lines_of_source(file.path);
      const fs::path original = original_of(file.path, repository, tracked);
      file.is_the_projects = !original.empty();
      if (file.is_the_projects) file.path = original;
    }
  }
  return files;
}

// The sides have their files in different folders, so namesakes stand for each other.
void compare(SourceFiles& files, SourceFiles& others) {
  for (auto& [name, file] : files) {
    bool has_a_twin = false;
    SourceFile* namesake = nullptr;
    for (auto& [other_name, other] : others) {
      if (other.path.filename() != file.path.filename()) continue;
      namesake = &other;
      has_a_twin = has_a_twin || other.lines == file.lines;
    }
    file.differs = namesake != nullptr && !has_a_twin;
    // A base's checkout need not be a repository.
    if (namesake != nullptr && file.is_the_projects) namesake->is_the_projects = true;
  }
}

Line line_behind(const Instruction& instruction, const SourceFiles& files) {
  if (instruction.lines.empty()) return {};
  const auto innermost = [&](bool SourceFile::* quality) {
    return std::ranges::find_if(instruction.lines,
                                [&](const SourceLine& line) { return files.at(line.file).*quality; });
  };
  auto line = innermost(&SourceFile::differs);
  if (line == instruction.lines.end()) line = innermost(&SourceFile::is_the_projects);
  if (line == instruction.lines.end()) --line;
  const SourceFile& file = files.at(line->file);
  const auto index = static_cast<std::size_t>(line->number) - 1;
  constexpr std::size_t kLongestLine = 200;
  return {fmt::format("{}:{}", file.path.string(), line->number),
          index < file.lines.size() ? shortened(boost::trim_copy(file.lines[index]), kLongestLine) : ""};
}

}  // namespace

std::vector<std::string> lines_of_source(const fs::path& file) {
  constexpr std::size_t kLargestSourceBytes = std::size_t{16} << 20U;
  return lines_of(to_utf8(start_of(file, kLargestSourceBytes)));
}

std::string Line::key() const {
  const std::string name = place.substr(place.rfind('/') + 1);
  return text.empty() ? name : name.substr(0, name.rfind(':') + 1) + text;
}

Pair<std::vector<Line>> lines_behind(const Pair<Disassembly>& listings, const Pair<fs::path>& source_dirs) {
  Pair<SourceFiles> files{files_behind(listings.base, source_dirs.base, source_dirs.changed),
                          files_behind(listings.changed, source_dirs.changed, source_dirs.changed)};
  compare(files.changed, files.base);
  compare(files.base, files.changed);
  Pair<std::vector<Line>> lines;
  for (const Instruction& each : listings.base) lines.base.push_back(line_behind(each, files.base));
  for (const Instruction& each : listings.changed) lines.changed.push_back(line_behind(each, files.changed));
  return lines;
}

}  // namespace kg::gate
