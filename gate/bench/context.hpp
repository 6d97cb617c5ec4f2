#pragma once

#include "machine/nvml.hpp"

namespace kg::detail {

// NVML's view of the device that was current at the first call.
const machine::NvmlCard& current_card();

}  // namespace kg::detail
