#include "builds/neighbours.hpp"

#include <unistd.h>

#include <algorithm>

#include "builds/cache.hpp"
#include "model/text.hpp"
#include "support/process.hpp"

namespace kg::gate {

namespace fs = std::filesystem;

std::set<std::string> names_after_dots(const fs::path& checkout) {
  std::set<std::string> names;
  execute({.arguments = {"git", "-C", checkout, "grep", "-I", "-h", "-o", "-E",
                         R"(\.\./[A-Za-z0-9_][A-Za-z0-9_.+-]*)"},
           .limit = std::chrono::minutes{10},
           .output = Output::data,
           .on_line = [&](const std::string& line) { names.insert(line.substr(line.rfind('/') + 1)); }});
  return names;
}

Neighbours::Neighbours(const Workspace& own, const Folders& other, const std::set<std::string>& named)
    : ours_(own.folders.repository()), theirs_(other.repository()) {
  std::set<fs::path> ours_alone = own.local.outputs();
  ours_alone.insert({ours_, own.folders.build(), cache_root()});
  for (const auto& [option, folder] : own.folders.outputs()) ours_alone.insert(folder);
  const std::set<fs::path> in_commands = own.graph.named_by_custom_steps();

  const auto take = [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    if (name == "CMakeCache.txt" || name == "CMakeFiles" || name == "__pycache__") return false;
    stamps_[entry.path()] = stamp_of(entry);
    const bool can_be_copied = entry.is_symlink() || (entry.is_directory() && name != ".git") ||
                               (entry.is_regular_file() && entry.file_size() <= kLargestCopiedFile &&
                                access(entry.path().c_str(), R_OK) == 0);
    (can_be_copied ? to_copy_ : to_link_).push_back(entry);
    return can_be_copied;
  };
  fs::path folder = ours_;
  for (int level = 0; level < kLevelsAround && folder.has_relative_path(); ++level) {
    folder = folder.parent_path();
    std::error_code unreadable;
    for (const fs::directory_entry& neighbour : fs::directory_iterator{folder, unreadable}) {
      if (holds_any(neighbour, ours_alone)) continue;
      const bool is_in_a_command = holds_any(neighbour, in_commands);
      // The top of the file system holds the system's own folders.
      const bool is_used =
          named.contains(neighbour.path().filename()) && (folder.has_relative_path() || is_in_a_command);
      if (is_used) stamps_[neighbour.path()] = stamp_of(neighbour);
      if (is_used && !own.local.is_too_large(neighbour)) {
        walk(neighbour, take);
      } else if (!is_in_a_command) {
        to_link_.push_back(neighbour);
      }
    }
  }
}

fs::path Neighbours::place_of(const fs::path& original) const {
  return (theirs_ / original.lexically_relative(ours_)).lexically_normal();
}

void Neighbours::give() const {
  for (const fs::path& original : to_copy_) {
    const fs::path copy = place_of(original);
    if (fs::is_symlink(original)) {
      fs::copy_symlink(original, copy);
    } else if (fs::is_directory(original)) {
      fs::create_directory(copy);
    } else {
      fs::copy_file(original, copy);
      date_as_a_copy(copy);
    }
  }
  link();
}

void Neighbours::link() const {
  std::error_code is_there;
  for (const fs::path& original : to_link_) fs::create_symlink(original, place_of(original), is_there);
}

std::string Neighbours::change_since(const LocalFiles::Stamps& before) const {
  LocalFiles::Stamps differing;
  std::ranges::set_symmetric_difference(before, stamps_, std::inserter(differing, differing.end()));
  for (const auto& [original, stamp] : differing) {
    const fs::path theirs = place_of(original);
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(theirs, absent);
    const bool is_their_own = fs::is_directory(status)
                                  ? !before.contains(original)
                                  : fs::is_regular_file(status) && !is_untouched_copy(theirs);
    if (!is_their_own) return original;
  }
  return "";
}

}  // namespace kg::gate
