#include "builds/differences.hpp"

#include <algorithm>

#include "builds/checkout.hpp"
#include "support/files.hpp"
#include "support/signals.hpp"

namespace kg::gate {

namespace fs = std::filesystem;

bool differs(const fs::path& own, const fs::path& other) {
  throw_if_cancelled();
  std::error_code absent;
  if (fs::equivalent(own, other, absent)) return false;
  const fs::file_status ours = fs::symlink_status(own, absent);
  const fs::file_status theirs = fs::symlink_status(other, absent);
  if (ours.type() != theirs.type()) return true;
  if (fs::is_symlink(ours)) return fs::read_symlink(own) != fs::read_symlink(other);
  if (!fs::is_regular_file(ours) || (is_untouched_copy(other) && !is_untouched_copy(own))) return false;
  return ((ours.permissions() ^ theirs.permissions()) & fs::perms::owner_exec) != fs::perms::none ||
         !have_same_bytes(own, other);
}

std::vector<fs::path> differing_sources(const Workspace& own, const Folders& other) {
  const fs::path& top = own.folders.repository();
  if (top == other.repository()) return {};
  std::set<fs::path> names;
  for (const fs::path& repository : {top, other.repository()}) {
    for (fs::path& name : list_files(repository, GitFiles::tracked)) names.insert(std::move(name));
  }
  for (const fs::path& file : own.local.added()) names.insert(file.lexically_relative(top));
  std::vector<fs::path> files;
  std::ranges::copy_if(names, std::back_inserter(files),
                       [&](const fs::path& name) { return differs(top / name, other.repository() / name); });
  return files;
}

}  // namespace kg::gate
