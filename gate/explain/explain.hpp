// Why the rows of a verdict moved. It adds causes and notices, and never changes an effect.
#pragma once

#include "judge/evidence.hpp"

namespace kg::gate {

class Experiment;

// From what the runs and the reference recorded of their kernels and counts.
Verdict explain(Verdict verdict, const Evidence& evidence);

// Gives causes to the worst rows that are slower and have none, by an untimed, traced run of both builds.
Verdict explain_by_tracing(Verdict verdict, const Evidence& evidence, Experiment& experiment);

}  // namespace kg::gate
