#include "measure/build_options.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include <array>
#include "formats/cmake_cache.hpp"
#include "model/text.hpp"
#include "support/git.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

CmakeCache marked_cache(const Folders& folders) {
  return parse_cmake_cache(folders.marked(bytes_if_present(folders.build / "CMakeCache.txt")));
}

// CMake's cache does not say who set an entry, so the same sources are configured afresh to learn the
// defaults. Empty if they need an option even to configure.
CmakeCache defaults_of(const Suite& suite, const Folders& own) {
  progress("finding the options that this build was given");
  const TemporaryFolder fresh;
  std::vector<std::string> command{suite.cmake, "-S", suite.source_dir, "-B", fresh.path()};
  command.insert(command.end(), suite.configure.begin(), suite.configure.end());
  if (!execute({.arguments = command, .limit = std::chrono::hours{1}}).ok()) return {};
  return marked_cache({own.repository, fresh.path()});
}

}  // namespace

std::string Folders::marked(std::string text) const {
  // The longer first, because one may lie inside the other.
  std::array<std::pair<std::string, const char*>, 2> marks{
      {{build.string(), "<build>"}, {repository.string(), "<repository>"}}};
  if (marks[0].first.size() < marks[1].first.size()) std::swap(marks[0], marks[1]);
  for (const auto& [folder, mark] : marks) {
    if (folder.empty()) continue;
    for (std::size_t at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
      // /work/repo is no part of /work/repo-tools.
      const auto next = static_cast<unsigned char>(text[at + folder.size()]);
      if (std::isalnum(next) == 0 && next != '-' && next != '_' && next != '.')
        text.replace(at, folder.size(), mark);
    }
  }
  return text;
}

std::string Folders::unmarked(std::string text) const {
  boost::replace_all(text, "<build>", build.string());
  boost::replace_all(text, "<repository>", repository.string());
  return text;
}

Folders folders_of(const Suite& suite) {
  // By way of the sources, which CMake may know through a symbolic link that git resolves.
  fs::path repository = (suite.source_dir / "").parent_path();
  for (const fs::path& step : place_in_repository(suite.source_dir)) {
    if (!step.empty()) repository = repository.parent_path();
  }
  return {repository, suite.build_dir};
}

std::vector<std::string> configure_arguments(const Suite& suite) {
  const Folders own = folders_of(suite);
  const std::string cache_text = bytes_if_present(suite.build_dir / "CMakeCache.txt");
  const fs::path memory = suite.work_dir() / "options";
  std::vector<std::string> arguments = lines_of(bytes_if_present(memory));
  if (!arguments.empty() && arguments.front() == digest(cache_text))
    return {arguments.begin() + 1, arguments.end()};

  arguments.clear();
  for (const std::string& argument : suite.configure) arguments.push_back(own.marked(argument));
  const CmakeCache defaults = cache_text.empty() ? CmakeCache{} : defaults_of(suite, own);
  for (const auto& [name, entry] : marked_cache(own)) {
    if (defaults.contains(name) && defaults.at(name).value == entry.value) continue;
    arguments.push_back(
        fmt::format("-D{}{}={}", name, entry.type == "UNINITIALIZED" ? "" : ':' + entry.type, entry.value));
  }
  write_file(memory, digest(cache_text) + '\n' + join(arguments, "\n"));
  return arguments;
}

std::vector<std::string> differing_options(const Suite& base, const Suite& changed) {
  const Folders base_folders = folders_of(base);
  const Folders own = folders_of(changed);
  const CmakeCache before = marked_cache(base_folders);
  std::vector<std::string> differences;
  for (const auto& [name, entry] : marked_cache(own)) {
    if (!before.contains(name)) continue;
    const std::string& old = before.at(name).value;
    if (old != entry.value && old != own.unmarked(entry.value))
      differences.push_back(fmt::format("{} {} -> {}", name, old, entry.value));
  }
  return differences;
}

}  // namespace kg::gate
