// The baseline file. docs/formats.md describes it.
#pragma once

#include "model/baseline.hpp"

namespace kg::gate {

Baseline parse_baseline(std::string bytes, const std::string& file);
std::string format_baseline(const Baseline& baseline);

}  // namespace kg::gate
