// Steps and creep in a series of times, and what caused them.
#pragma once

#include "model/history.hpp"

namespace kg::gate {

// `series` is left 0 in each.
std::vector<Shift> find_shifts(const Series& series, const std::vector<PastSetup>& runs);

}  // namespace kg::gate
