#include "store/replace.hpp"

#include <list>
#include <map>
#include <optional>

#include "model/text.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

}  // namespace

void replace_files(const std::vector<Replacement>& replacements) {
  // In the order of their paths, so that two updates cannot wait for each other.
  std::map<fs::path, std::optional<FolderLock>> locks;
  for (const Replacement& replacement : replacements) locks[replacement.path.parent_path()];
  for (auto& [folder, lock] : locks) lock.emplace(folder);
  for (const Replacement& replacement : replacements) {
    if (bytes_if_present(replacement.path) != replacement.old_bytes) {
      throw InputError{
          shown_path(replacement.path),
          "something else changed it during this update, so nothing was written; run the update again"};
    }
  }
  // What can run out, room above all, runs out here. After that each file only changes its name.
  std::list<Draft> drafts;
  try {
    for (const Replacement& replacement : replacements)
      drafts.emplace_back(replacement.path, replacement.new_bytes);
  } catch (const InputError& error) {
    throw InputError{std::string{error.what()} + ". Nothing was written."};
  }
  std::vector<std::string> written;
  try {
    for (Draft& draft : drafts) {
      draft.commit();
      written.push_back(shown_path(replacements[written.size()].path));
    }
  } catch (const InputError& error) {
    throw InputError{error.what() +
                     (written.empty() ? ". Nothing was written." : ". Already written: " + join(written))};
  }
}

}  // namespace kg::gate
