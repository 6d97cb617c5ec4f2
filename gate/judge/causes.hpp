// Why a time changed.
#pragma once

#include "judge/decision.hpp"

namespace kg::gate {

// Fills a changed row's table of causes, and says if a solver's iteration count changed.
void explain(Row& row, const Measured& before, const Measured& after);

// What in the card's clocks could account for a slowdown, or "". A power cap is no cause by itself.
std::string clock_excuse(const Measured& before, const Measured& after, const Decision& decision);

// Makes a slower row undecided, if there is a cause.
void blame_runner(Row& row, const std::string& cause);

// The names of NVML's throttle reasons that make a runner unfit: heat, and the hardware's brakes.
std::vector<std::string> unfit_throttle_reasons(std::uint64_t mask);

}  // namespace kg::gate
