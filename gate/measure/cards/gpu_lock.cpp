#include "measure/cards/gpu_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>
#include <thread>
#include "model/verdict.hpp"
#include "support/progress.hpp"
#include "support/signals.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

// Not TMPDIR, which differs between the jobs that must exclude each other.
std::string lock_path(const std::string& uuid) {
  return fmt::format("{}/kernelgate-{}.lock", setting("KERNELGATE_LOCK_DIR", "/tmp"), uuid);
}

int open_lock(const std::string& path) {
  // Linux refuses O_CREAT on another user's file in /tmp, so the file is created only if it is absent.
  const int created = open(path.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  if (created < 0) return errno == EEXIST ? open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  fchmod(created, 0644);  // for other users, whatever the umask
  return created;
}

}  // namespace

GpuLock::GpuLock(std::string uuid, Use use)
    : uuid_(std::move(uuid)), across_containers_(uuid_), file_(open_lock(lock_path(uuid_))) {
  if (file_.get() < 0) {
    const std::string cause = std::strerror(errno);
    throw Stop{Effect::undecided, fmt::format("Cannot open the GPU's lock {}: {}.", lock_path(uuid_), cause),
               "Set KERNELGATE_LOCK_DIR to a folder that every runner on this machine can write."};
  }
  if (setting(kHeldByParent).find(uuid_) != std::string::npos) return;
  const auto limit = seconds_setting("KERNELGATE_LOCK_SECONDS", "1200");
  const auto deadline = std::chrono::steady_clock::now() + limit;
  const bool alone = use == Use::alone;
  const auto try_lock = [&] {
    return flock(file_.get(), (alone ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 &&
           across_containers_.try_lock(alone);
  };
  for (bool announced = false; !try_lock(); announced = true) {
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Stop{Effect::undecided,
                 fmt::format("Another kernelgate has held {} for over {:g} s.", uuid_, limit.count()),
                 fmt::format("Wait for it to end. fuser {} names it, unless it is in another container.",
                             lock_path(uuid_))};
    }
    throw_if_cancelled();
    if (!announced) progress("waiting for another kernelgate to finish with " + uuid_);
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
  }
}

}  // namespace kg::gate
