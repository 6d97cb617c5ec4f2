#include "builds/run_periods.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <fstream>

#include "builds/cache.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// In the cache, since the ignored files outlive a build folder.
fs::path periods_file(const Suite& suite) {
  return run_periods_folder() / digest(fs::weakly_canonical(suite.source_dir).string());
}

std::int64_t nanoseconds_now() {
  return std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
}

}  // namespace

fs::path run_periods_folder() {
  // A run without a base needs no cache, so a home folder that cannot be entered must not stop it.
  const fs::path folder = cache_root().parent_path() / "runs";
  std::error_code unreadable;
  const fs::path real = fs::weakly_canonical(folder, unreadable);
  return unreadable ? folder : real;
}

RunPeriod::RunPeriod(const Suite& suite) : file_(periods_file(suite)), start_(nanoseconds_now()) {}

// Where the cache cannot be written, no base can be built either.
RunPeriod::~RunPeriod() {
  std::error_code unwritable;
  fs::create_directories(file_.parent_path(), unwritable);
  std::ofstream{file_, std::ios::app} << start_ << ' ' << nanoseconds_now() << '\n';
}

RunPeriods::RunPeriods(const Suite& suite) {
  std::ifstream file{periods_file(suite)};
  for (std::int64_t start = 0, end = 0; file >> start >> end;) ends_[start] = end;
}

bool RunPeriods::saw_creation_of(const fs::path& file) const {
  struct statx status{};
  if (ends_.empty() ||
      statx(AT_FDCWD, file.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME | STATX_TYPE, &status) != 0 ||
      (status.stx_mask & STATX_BTIME) == 0 || !S_ISREG(status.stx_mode))
    return false;
  const std::int64_t birth = status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec;
  const auto later = ends_.upper_bound(birth);
  return later != ends_.begin() && birth <= std::prev(later)->second;
}

}  // namespace kg::gate
