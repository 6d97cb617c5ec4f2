// The part of `decide` that is about a program as a whole, and not about one of its rows.
#pragma once

#include "judge/assessments.hpp"

namespace kg::gate {

// The verdict has its rows already.
void add_findings(Verdict& verdict, const Evidence& evidence, const Assessments& assessed);

// What is said of any sample: where it was measured, and what has changed since its reference.
void add_setup(Verdict& verdict, const Assessment& assessment);

}  // namespace kg::gate
