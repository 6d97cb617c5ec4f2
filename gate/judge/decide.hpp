// The one place where a program's times, ratio rules and budgets become a verdict. docs/verdicts.md has the
// same as tables.
#pragma once

#include "judge/evidence.hpp"

namespace kg::gate {

// It rules on each row, and then on the program as a whole (findings.hpp). It is pure, and no effect in its
// verdict changes afterwards.
Verdict decide(const Evidence& evidence, const Policy& policy);

}  // namespace kg::gate
