// The functions of a module that are no kernels. Only relocatable code has any.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kg::trace {

struct DeviceFunction {
  std::string symbol;
  std::uint32_t bytes = 0;
};

// It uses no library, since it runs in the user's process.
std::vector<DeviceFunction> device_functions_in(std::string_view cubin);

}  // namespace kg::trace
