// A bounded cache of other commits' builds, shared by all jobs of a user.
#pragma once

#include "formats/base_record.hpp"
#include "support/files.hpp"

namespace kg::gate {

// With its links resolved.
std::filesystem::path cache_root();

// A folder of the cache, which nothing removes while this object lives. One without a record goes with it.
class CachedFolder {
 public:
  explicit CachedFolder(const std::string& name);
  ~CachedFolder();
  CachedFolder(const CachedFolder&) = delete;
  CachedFolder& operator=(const CachedFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Runs `work` while no other job works in the folder. `work` is told whether the last one was cut short.
  void work_alone(const std::function<void(bool interrupted)>& work) const;

  [[nodiscard]] std::optional<BaseRecord> record() const;
  void save(const BaseRecord& record) const;
  // Takes the record away, and with `clear` the build too.
  void forget() const;
  void clear() const;
  // Removes the entries that were used longest ago, beyond the bound.
  void evict_others() const;

 private:
  std::filesystem::path path_;
  Descriptor in_use_{-1};
};

// The part of a key that holds the commit.
inline constexpr const char* kCommitKey = "commit";

std::string entry_name(const CacheKey& key);
// Why the cache has no build for that key, as the end of a sentence.
std::string reason_for_miss(const CacheKey& key);

}  // namespace kg::gate
