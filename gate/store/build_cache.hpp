// A bounded cache of other commits' builds, shared by all jobs of a user.
#pragma once

#include "support/files.hpp"

namespace kg::gate {

// A folder of the cache, which nothing removes while this object lives.
class CachedFolder {
 public:
  // `key` is its name. Also removes the folders that were used longest ago, beyond the bound.
  explicit CachedFolder(const std::string& key);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Runs `work` while no other job works in the folder. `work` is told whether the last one was cut short.
  void work_alone(const std::function<void(bool interrupted)>& work) const;

 private:
  std::filesystem::path path_;
  Descriptor in_use_{-1};
};

}  // namespace kg::gate
