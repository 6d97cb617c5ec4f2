// The driver sets a card up for its first process, and takes that down after the last. It costs every lone
// process a tenth of a second on an H200, and more on a card without persistence mode.
#pragma once

#include <csignal>

#include "support/process.hpp"

namespace kg::gate {

// Saves that time while it lives. Its process has no CUDA context, so it is no user of a card.
class OpenDriver {
 public:
  OpenDriver() = default;
  OpenDriver(const OpenDriver&) = delete;
  OpenDriver& operator=(const OpenDriver&) = delete;
  // It has nothing to tidy up, and may be deep in the driver.
  ~OpenDriver() { kill(process_.id(), SIGKILL); }

 private:
  Child process_{{.arguments = {"/proc/self/exe", "probe", "--stay"}}};
};

}  // namespace kg::gate
