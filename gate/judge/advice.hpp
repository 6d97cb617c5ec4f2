// The part of `decide` that says what to do next. It changes no effect.
#pragma once

#include "judge/assessments.hpp"

namespace kg::gate {

// The verdict has its rows and findings already.
void add_advice(Verdict& verdict, const Evidence& evidence, const Assessments& assessed);

}  // namespace kg::gate
