// Why the rows of a verdict moved. It adds causes and notices, and never changes an effect.
#pragma once

#include "explain/shares.hpp"
#include "explain/suspect.hpp"
#include "judge/evidence.hpp"

namespace kg::gate {

// From what the runs and the reference recorded of their kernels and counts.
Verdict explain(Verdict verdict, const Evidence& evidence);

// One benchmark as each side of a comparison measured it.
std::optional<Pair<Measured>> sides_of(const std::string& name, Reference reference,
                                       const Evidence& evidence);

// The kernel of a loss, on that card, as far as its launches tell.
Suspect suspect_of(const Loss& loss, const Environment& environment);
// The loss's explanation, with what is known of its kernel.
Explanation explained(const Loss& loss, const Suspect& suspect);

}  // namespace kg::gate
