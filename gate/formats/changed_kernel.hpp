#pragma once

#include "formats/json.hpp"
#include "model/coverage.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Coverage, tested, timed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChangedKernel, name, symbol, place, targets, telling_code,
                                   shares_its_symbol, may_be_a_child, has, needs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChangedKernels, kernels, unreadable)

}  // namespace kg::gate
