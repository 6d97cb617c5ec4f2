// Finds out why benchmarks are slower, by running both builds again under a tracer and a profiler.
#pragma once

#include "measure/experiment.hpp"

namespace kg::gate {

// For the rows that failed, the worst first, within a time limit. It never changes an effect.
Verdict investigate(Verdict verdict, const Evidence& evidence, Experiment& experiment, const Bench& bench);

}  // namespace kg::gate
