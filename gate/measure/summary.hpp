// One verdict for a whole CTest run.
#pragma once

#include <optional>

#include "model/suite.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Nothing if no test ran.
std::optional<Verdict> summarise(const Suite& suite);

}  // namespace kg::gate
