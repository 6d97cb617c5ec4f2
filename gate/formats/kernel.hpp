// A kernel, as a result's label and a baseline both hold it.
#pragma once

#include "formats/json.hpp"
#include "model/run.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Kernel, name, launches, grid, block, registers, local_bytes,
                                                shared_bytes, occupancy, code)

}  // namespace kg::gate
