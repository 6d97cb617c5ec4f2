#include "builds/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "model/text.hpp"
#include "support/progress.hpp"
#include "support/signals.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecord = "record";

fs::path kernelgates_cache() {
  if (std::string own = setting("KERNELGATE_CACHE"); !own.empty()) return own;
  if (const std::string all = setting("XDG_CACHE_HOME"); !all.empty()) return all + "/kernelgate";
  return setting("HOME", fs::temp_directory_path().c_str()) + "/.cache/kernelgate";
}

std::size_t most_folders() {
  const std::string text = setting("KERNELGATE_CACHE_BUILDS", "4");
  if (text.empty() || text.size() > 4 || text.find_first_not_of("0123456789") != std::string::npos) {
    throw InputError{"KERNELGATE_CACHE_BUILDS", fmt::format(R"("{}" is no count)", text)};
  }
  return std::stoul(text);
}

int open_lock(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
  if (file < 0)
    throw InputError{path.string(), fmt::format("cannot open it: {}; set KERNELGATE_CACHE to another folder",
                                                std::strerror(errno))};
  return file;
}

// Unless a job uses it.
void remove_entry(const fs::path& folder) {
  const Descriptor lock{open_lock(folder / "in-use")};
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return;
  fs::remove(folder / kRecord);  // first, so that a kill cannot leave half a build to be found
  remove_tree(folder);
}

}  // namespace

fs::path cache_root() {
  const fs::path folder = fs::absolute(kernelgates_cache() / "bases");
  std::error_code unreadable;  // which matters only to a run that needs the cache
  const fs::path resolved = fs::weakly_canonical(folder, unreadable);
  return unreadable ? folder : resolved;
}

CachedFolder::CachedFolder(const std::string& name) : path_(cache_root() / name) {
  most_folders();  // a bad setting is refused before a long build
  const FolderLock whole_cache{path_.parent_path()};
  fs::create_directories(path_);
  path_ = fs::canonical(path_);
  in_use_.reset(open_lock(path_ / "in-use"));
  if (flock(in_use_.get(), LOCK_SH) != 0) throw InputError{path_.string(), std::strerror(errno)};
  fs::last_write_time(path_, fs::file_time_type::clock::now());
}

CachedFolder::~CachedFolder() {
  try {
    if (fs::exists(path_ / kRecord)) return;
    const FolderLock whole_cache{path_.parent_path()};
    in_use_.reset();
    remove_entry(path_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next job clears it
  }
}

std::optional<BaseRecord> CachedFolder::record() const {
  return parse_base_record(bytes_if_present(path_ / kRecord));
}

void CachedFolder::save(const BaseRecord& record) const {
  write_file(path_ / kRecord, format_base_record(record));
}

void CachedFolder::forget() const {
  fs::remove(path_ / kRecord);
}

void CachedFolder::clear() const {
  forget();
  for (const fs::directory_entry& entry : fs::directory_iterator{path_}) {
    if (entry.is_directory()) remove_tree(entry);
  }
}

void CachedFolder::evict_others() const {
  const FolderLock whole_cache{path_.parent_path()};
  std::vector<std::pair<fs::file_time_type, fs::path>> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator{path_.parent_path()}) {
    if (fs::exists(entry.path() / "in-use")) folders.emplace_back(entry.last_write_time(), entry.path());
  }
  std::ranges::sort(folders, std::greater{});
  for (std::size_t i = most_folders(); i < folders.size(); ++i) remove_entry(folders[i].second);
}

void CachedFolder::work_alone(const std::function<void(bool)>& work) const {
  const Descriptor lock{open_lock(path_ / "turn")};
  for (bool announced = false; flock(lock.get(), LOCK_EX | LOCK_NB) != 0; announced = true) {
    throw_if_cancelled();
    if (!announced) progress("waiting for another job that builds the same base");
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
  }
  const fs::path mark = path_ / "unfinished";
  const bool interrupted = fs::exists(mark);
  write_file(mark, "");
  try {
    work(interrupted);
  } catch (const std::exception&) {
    fs::remove(mark);  // it failed, and so had its chance to tidy up
    throw;
  }
  fs::remove(mark);
}

std::string entry_name(const CacheKey& key) {
  std::string all;
  for (const auto& [name, value] : key) all += value + '\n';
  return key.at(kCommitKey).substr(0, 10) + '-' + digest(all);
}

std::string reason_for_miss(const CacheKey& key) {
  std::vector<std::string> fewest;
  for (const fs::directory_entry& entry : fs::directory_iterator{cache_root()}) {
    if (!entry.path().filename().string().starts_with(key.at(kCommitKey).substr(0, 10))) continue;
    std::optional<BaseRecord> other = parse_base_record(bytes_if_present(entry.path() / kRecord));
    if (!other) continue;
    std::vector<std::string> differences;
    for (const auto& [name, value] : key) {
      if (other->key[name] != value) differences.push_back(name);
    }
    if (fewest.empty() || differences.size() < fewest.size()) fewest = differences;
  }
  return fewest.empty() ? "the cache has no build of it"
                        : "its cached build differs in the " + join(fewest, " and the ");
}

}  // namespace kg::gate
