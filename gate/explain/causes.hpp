// Why a time changed.
#pragma once

#include "judge/decision.hpp"

namespace kg::gate {

// What differs in their kernels and their counts, with what lost most time first.
std::vector<Cause> compare_work(const Measured& before, const Measured& after);
// Whether its causes name something that changed.
bool is_explained(const Row& row);

// Fills a changed row's table of causes, and says if a solver's iteration count changed.
void explain(Row& row, const Measured& before, const Measured& after);

// The brakes that were on now and not before, or "". Clocks are read once for each benchmark, so under a
// brake they may have been lower at other moments. A power cap is none.
std::string new_brakes(const Measured& before, const Measured& after);

// How much of a change in either direction the card's clocks could account for.
Slack clock_slack(const Measured& before, const Measured& after);

// Whether the machine code and the launches are the same. Nothing if the program does not say.
std::optional<bool> launches_the_same(const Measured& before, const Measured& after);

// Makes a slower row undecided, if there is a cause.
void blame_runner(Row& row, const std::string& cause);

// The names of NVML's throttle reasons that make a runner unfit: heat, and the hardware's brakes.
std::vector<std::string> unfit_throttle_reasons(std::uint64_t mask);

}  // namespace kg::gate
