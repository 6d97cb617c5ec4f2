// The verdict file. docs/formats.md describes it.
#pragma once

#include "model/verdict.hpp"

namespace kg::gate {

std::string format_verdict(const Verdict& verdict);
Verdict parse_verdict(std::string bytes, const std::string& file);

}  // namespace kg::gate
