#include "builds/neighbours.hpp"

#include <algorithm>

#include "builds/cache.hpp"

namespace kg::gate {

void link_neighbours(const Workspace& own, const Folders& other) {
  namespace fs = std::filesystem;
  std::set<fs::path> written = own.graph.named_by_custom_steps();
  written.insert(own.local.outputs().begin(), own.local.outputs().end());
  written.insert({own.folders.repository(), own.folders.build(), fs::weakly_canonical(cache_root())});
  for (const auto& [option, folder] : own.folders.outputs()) written.insert(folder);

  fs::path ours = own.folders.repository();
  fs::path theirs = other.repository();
  for (int level = 0; level < kLevelsAround && ours.has_relative_path(); ++level) {
    ours = ours.parent_path();
    theirs = theirs.parent_path();
    std::error_code taken;
    for (const fs::directory_entry& neighbour : fs::directory_iterator{ours, taken}) {
      const auto next = written.lower_bound(neighbour.path());
      if (next == written.end() || !is_within(*next, neighbour))
        fs::create_symlink(neighbour, theirs / neighbour.path().filename(), taken);
    }
  }
}

}  // namespace kg::gate
