// A lock on a card that reaches across containers.
//
// Containers share no folder, and may each have device nodes of their own. But the container runtime mounts
// the host's driver libraries into every one, so NVML's file is the same file for all. Each card has two
// bytes of it, which are only ever locked for reading, since the mount is read-only.
#pragma once

#include <sys/types.h>

#include <string>

#include "support/files.hpp"

namespace kg::gate {

class DriverLock {
 public:
  explicit DriverLock(const std::string& uuid);

  // False if another holder is in the way. Without NVML, or on a file system without locks, nobody is.
  [[nodiscard]] bool try_lock(bool alone);

 private:
  void set(off_t byte, short type);
  [[nodiscard]] bool another_holds(off_t byte) const;

  Descriptor file_;
  off_t sharers_byte_;  // the next is that of one who has the card alone
};

}  // namespace kg::gate
