// The words for a verdict's reasons.
#pragma once

#include "model/reason.hpp"

namespace kg::gate::report {

// A format string, with a place for each of the reason's facts.
const char* sentence_of(Why why);

std::string describe(const Reasons& reasons, const char* separator = "; ");

}  // namespace kg::gate::report
