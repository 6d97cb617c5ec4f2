#include "store/build_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "support/signals.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

fs::path cache_root() {
  if (!setting("KERNELGATE_CACHE").empty()) return fs::absolute(setting("KERNELGATE_CACHE")) / "bases";
  const std::string home = setting("HOME", fs::temp_directory_path().c_str());
  return fs::path{setting("XDG_CACHE_HOME").empty() ? home + "/.cache" : setting("XDG_CACHE_HOME")} /
         "kernelgate" / "bases";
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

void evict(const fs::path& root) {
  std::vector<std::pair<fs::file_time_type, fs::path>> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator{root}) {
    if (entry.is_directory()) folders.emplace_back(entry.last_write_time(), entry.path());
  }
  std::ranges::sort(folders, std::greater{});
  for (std::size_t i = most_folders(); i < folders.size(); ++i) {
    const fs::path& folder = folders[i].second;
    const Descriptor lock{open_lock(folder / "in-use")};
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) continue;
    // Under a name that no job asks for, so that a kill cannot leave half a build to be found.
    const fs::path doomed = folder.string() + ".old";
    fs::remove_all(doomed);
    fs::rename(folder, doomed);
    fs::remove_all(doomed);
  }
}

}  // namespace

CachedFolder::CachedFolder(const std::string& key) : path_(cache_root() / key) {
  const FolderLock whole_cache{path_.parent_path()};
  fs::create_directories(path_);
  path_ = fs::canonical(path_);
  in_use_.reset(open_lock(path_ / "in-use"));
  if (flock(in_use_.get(), LOCK_SH) != 0) throw InputError{path_.string(), std::strerror(errno)};
  fs::last_write_time(path_, fs::file_time_type::clock::now());
  evict(path_.parent_path());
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

}  // namespace kg::gate
