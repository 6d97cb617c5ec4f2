#include "builds/derived_inputs.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>

#include "builds/checkout.hpp"
#include "model/text.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

bool is_compilers_source(const fs::path& file) {
  constexpr std::array kEndings{".c",   ".cc",  ".cpp", ".cxx", ".cu",  ".h",  ".hh",
                                ".hpp", ".hxx", ".cuh", ".inl", ".pyx", ".rs", ".f90"};
  return std::ranges::count(kEndings, file.extension()) != 0;
}

// Those of the files that hold one of the words.
std::vector<fs::path> files_naming(const std::set<std::string>& words, const std::vector<fs::path>& files) {
  constexpr std::size_t kFilesAtOnce = 500;
  std::vector<fs::path> found;
  if (words.empty() || files.empty()) return found;
  const TemporaryFolder folder;
  write_file(folder.path() / "words", join({words.begin(), words.end()}, "\n"));
  for (std::size_t first = 0; first < files.size(); first += kFilesAtOnce) {
    Command grep{.arguments = {"grep", "--files-with-matches", "--null", "--fixed-strings", "--file",
                               folder.path() / "words", "--"},
                 .environment = {{"LC_ALL", "C"}},
                 .limit = std::chrono::minutes{30},
                 .output = Output::data};
    for (std::size_t i = first; i < std::min(files.size(), first + kFilesAtOnce); ++i)
      grep.arguments.push_back(files[i]);
    for (const std::string& file : lines_of(execute(grep).output, '\0')) found.emplace_back(file);
  }
  return found;
}

// A generator says so at the top, or drops its template's ending.
bool is_generated_from(const fs::path& source, const fs::path& file, const std::string& start) {
  if (file.extension() == ".log") return false;
  return (source.stem() == file.filename() && file.has_extension()) ||
         (start.find(source.filename()) != std::string::npos &&
          boost::to_lower_copy(start).find("generated") != std::string::npos);
}

}  // namespace

std::map<fs::path, fs::path> inputs_made_from(const std::vector<fs::path>& sources, const Workspace& own,
                                              const Folders& other) {
  std::map<fs::path, fs::path> made;
  if (own.local.copied().empty() || sources.empty()) return made;
  const fs::path& top = own.folders.repository();
  std::set<fs::path> used;
  for (const fs::path& input : own.graph.inputs()) used.insert(own.folders.real(input));
  std::vector<fs::path> unused;
  std::ranges::copy_if(sources, std::back_inserter(unused),
                       [&](const fs::path& source) { return !used.contains(top / source); });
  if (unused.empty()) return made;

  std::vector<fs::path> compiled;
  for (const fs::path& file : own.local.copied()) {
    std::error_code absent;
    if (!fs::is_regular_file(fs::symlink_status(file, absent)) ||
        !is_untouched_copy(own.folders.moved(file, other)))
      continue;
    constexpr std::size_t kStartBytes = 512;
    const std::string start = start_of(file, kStartBytes);
    if (is_compiled(file)) compiled.push_back(file);
    for (const fs::path& source : unused) {
      // What is older than the edit was not made from it.
      if (is_generated_from(source, file, start) &&
          fs::last_write_time(file) >= fs::last_write_time(top / source, absent))
        made[file] = source;
    }
  }

  // Compiled code keeps the names of its source files, though not those of their headers.
  const auto code = std::ranges::find_if(unused, is_compilers_source);
  if (compiled.empty() || code == unused.end()) return made;
  std::set<std::string> names;
  for (const fs::path& source : unused) {
    if (is_compilers_source(source)) names.insert(source.filename());
  }
  std::vector<fs::path> uncompiled;
  for (const fs::path& file : list_files(top, GitFiles::tracked)) {
    if (is_compilers_source(file) && !used.contains(top / file)) uncompiled.push_back(top / file);
  }
  for (const fs::path& includer : files_naming(names, uncompiled)) names.insert(includer.filename());
  for (const fs::path& file : files_naming(names, compiled)) made[file] = *code;
  return made;
}

}  // namespace kg::gate
