#include "store/replace.hpp"

#include <list>
#include <map>
#include <optional>
#include <tuple>

#include "model/text.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

}  // namespace

fs::path folder_to_lock(const fs::path& file) {
  return (fs::is_regular_file(file) ? fs::canonical(file).parent_path()
                                    : fs::weakly_canonical(fs::absolute(file).parent_path()));
}

void replace_files(const std::vector<Replacement>& replacements) {
  // In the order of their paths, so that two updates cannot wait for each other.
  std::map<fs::path, std::optional<FolderLock>> locks;
  for (const Replacement& replacement : replacements) locks[folder_to_lock(replacement.path)];
  for (auto& [folder, lock] : locks) lock.emplace(folder);
  for (const Replacement& replacement : replacements) {
    if (bytes_if_present(replacement.path) != replacement.old_bytes) {
      throw InputError{shown_path(replacement.path),
                       "something else changed it meanwhile, so nothing was written; run the command again"};
    }
  }
  // What can run out, room above all, runs out here. After that each file only changes its name.
  std::list<std::pair<fs::path, Draft>> drafts;
  try {
    for (const auto& [path, old_bytes, new_bytes] : replacements) {
      if (!new_bytes.empty() && new_bytes != old_bytes)
        drafts.emplace_back(std::piecewise_construct, std::tie(path), std::tie(path, new_bytes));
    }
  } catch (const InputError& error) {
    throw InputError{std::string{error.what()} + ". Nothing was written."};
  }
  std::vector<std::string> written;
  try {
    for (auto& [path, draft] : drafts) {
      draft.commit();
      written.push_back(shown_path(path));
    }
  } catch (const InputError& error) {
    throw InputError{error.what() +
                     (written.empty() ? ". Nothing was written." : ". Already written: " + join(written))};
  }
  // Last, so that a file that moves is always in one place at least.
  for (const Replacement& replacement : replacements) {
    if (replacement.new_bytes.empty() && !replacement.old_bytes.empty()) fs::remove(replacement.path);
  }
}

}  // namespace kg::gate
