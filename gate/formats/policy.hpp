// The policy file. docs/policy.md describes it.
#pragma once

#include "model/calibration.hpp"
#include "model/policy.hpp"

namespace kg::gate {

// Throws InputError with the line.
Policy parse_policy(std::string bytes, const std::string& file);

// The tolerances that a calibration proposes, as lines for the list "benchmarks".
std::string format_proposals(const Calibration& calibration);

// "5%" or "0.05". Throws InputError.
double parse_fraction(const std::string& text);

}  // namespace kg::gate
