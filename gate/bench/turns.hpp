// A program's side of taking turns with another build of itself. model/slices.hpp has the protocol.
#pragma once

#include <functional>
#include <string>
#include "bench/stopping.hpp"

namespace kg::detail {

// Prints the benchmark's name, if kernelgate asks which ones can take turns.
void announce_turns(const std::string& name);

bool takes_turns();

// Samples whenever it is this process's turn, and calls `launch_for_check` if it is told to.
// `now` reads a clock in seconds.
Sampled take_turns(const std::string& name, const std::function<double()>& sample,
                   const std::function<double()>& now, const std::function<void()>& launch_for_check);

}  // namespace kg::detail
