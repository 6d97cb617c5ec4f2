// Cuts a verdict down to one screen.
#pragma once

#include "model/verdict.hpp"

namespace kg::gate::report {

// Only what needs attention. Errors that share a cause are told once, and what does not fit is counted in a
// last note.
Verdict brief(const Verdict& verdict);

}  // namespace kg::gate::report
