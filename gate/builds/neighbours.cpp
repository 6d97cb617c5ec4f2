#include "builds/neighbours.hpp"

#include <unistd.h>

#include "builds/cache.hpp"
#include "model/text.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// Every NAME of a "../NAME" in a checkout's files.
std::set<std::string> names_after_dots(const fs::path& checkout) {
  std::set<std::string> names;
  execute({.arguments = {"git", "-C", checkout, "grep", "-I", "-h", "-o", "-E",
                         R"(\.\./[A-Za-z0-9_][A-Za-z0-9_.+-]*)"},
           .limit = std::chrono::minutes{10},
           .output = Output::data,
           .on_line = [&](const std::string& line) { names.insert(line.substr(line.rfind('/') + 1)); }});
  return names;
}

bool copy_if_possible(const fs::path& file, const fs::path& copy) {
  std::error_code absent;
  if (!fs::is_regular_file(fs::symlink_status(file, absent)) || fs::file_size(file) > kLargestCopiedFile ||
      access(file.c_str(), R_OK) != 0)
    return false;
  fs::remove_all(copy);
  fs::copy_file(file, copy);
  date_as_a_copy(copy);
  return true;
}

void copy_neighbour(const fs::path& neighbour, const fs::path& place, LocalFiles::Stamps& copied) {
  walk(neighbour, [&](const fs::directory_entry& entry) {
    const fs::path copy = place / entry.path().lexically_relative(neighbour.parent_path());
    const std::string name = copy.filename();
    if (name == "CMakeCache.txt" || name == "CMakeFiles" || name == "__pycache__") return false;
    if (entry.is_symlink()) {
      fs::copy_symlink(entry, copy);
    } else if (entry.is_directory() && name != ".git") {
      return fs::create_directory(copy);
    } else if (const std::string stamp = stamp_of(entry); copy_if_possible(entry, copy)) {
      copied[entry.path()] = stamp;
    } else {
      fs::create_symlink(entry, copy);
    }
    return false;
  });
}

}  // namespace

LocalFiles::Stamps give_neighbours(const Workspace& own, const Folders& other) {
  std::set<fs::path> ours_alone = own.local.outputs();
  ours_alone.insert({own.folders.repository(), own.folders.build(), cache_root()});
  for (const auto& [option, folder] : own.folders.outputs()) ours_alone.insert(folder);
  const std::set<fs::path> in_commands = own.graph.named_by_custom_steps();
  const std::set<std::string> in_files = names_after_dots(other.repository());

  LocalFiles::Stamps copied;
  fs::path ours = own.folders.repository();
  fs::path theirs = other.repository();
  for (int level = 0; level < kLevelsAround && ours.has_relative_path(); ++level) {
    ours = ours.parent_path();
    theirs = theirs.parent_path();
    std::error_code unreadable;
    for (const fs::directory_entry& neighbour : fs::directory_iterator{ours, unreadable}) {
      if (holds_any(neighbour, ours_alone)) continue;
      const bool is_in_a_command = holds_any(neighbour, in_commands);
      // The top of the file system holds the system's own folders.
      const bool is_used =
          in_files.contains(neighbour.path().filename()) && (ours.has_relative_path() || is_in_a_command);
      if (is_used && !own.local.is_too_large(neighbour)) {
        copy_neighbour(neighbour, theirs, copied);
      } else if (!is_in_a_command) {
        fs::create_symlink(neighbour, theirs / neighbour.path().filename(), unreadable);
      }
    }
  }
  return copied;
}

fs::path copy_of_neighbour(const fs::path& file, const Folders& own, const Folders& other) {
  return (other.repository() / file.lexically_relative(own.repository())).lexically_normal();
}

bool copy_neighbour_again(const fs::path& file, const Folders& own, const Folders& other) {
  const fs::path copy = copy_of_neighbour(file, own, other);
  return fs::is_directory(copy.parent_path()) && copy_if_possible(file, copy);
}

}  // namespace kg::gate
