// The functions that each kernel of a module calls. Only in relocatable code do those have code of their own.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kg::trace {

struct DeviceFunction {
  std::string symbol;
  std::uint32_t bytes = 0;
};

// It uses no library, since it runs in the user's process.
class DeviceFunctions {
 public:
  explicit DeviceFunctions(std::string_view cubin);

  // By name, directly or not. Calls through a pointer do not count.
  [[nodiscard]] std::vector<DeviceFunction> called_by(const std::string& kernel) const;

 private:
  std::map<std::string, std::vector<DeviceFunction>> calls_;
};

}  // namespace kg::trace
