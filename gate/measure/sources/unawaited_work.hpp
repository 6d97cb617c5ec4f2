// Finds the work that a benchmark's loop gives the GPU and does not wait for.
#pragma once

#include "model/trace.hpp"

namespace kg::gate {

// The trace is of a process whose timed loop made that many iterations. Returns the microseconds that the GPU
// needs at least for one of them, or 0 if the loop may have waited in each.
double unawaited_us(const Trace& trace, double iterations);

}  // namespace kg::gate
