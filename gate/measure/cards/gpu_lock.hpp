#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "measure/cards/driver_lock.hpp"
#include "support/files.hpp"

namespace kg::gate {

// Makes every build, user and container on a machine take turns on a card. Tests share it; benchmarks have it
// alone.
class GpuLock {
 public:
  enum class Use : std::uint8_t { shared, alone };

  // Waits for the card, and throws Stop if that takes too long.
  GpuLock(std::string uuid, Use use);

  // What a child needs to see this card alone, and not to wait for our own lock.
  [[nodiscard]] std::map<std::string, std::string> child_environment() const;

 private:
  std::string uuid_;
  DriverLock across_containers_;
  Descriptor file_;
};

}  // namespace kg::gate
