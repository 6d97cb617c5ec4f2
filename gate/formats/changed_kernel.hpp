#pragma once

#include "formats/json.hpp"
#include "model/coverage.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Coverage, tested, timed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChangedKernel, name, place, targets, has, needs)

}  // namespace kg::gate
