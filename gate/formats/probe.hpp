// What `kernelgate probe` prints for another kernelgate.
#pragma once

#include "model/card.hpp"

namespace kg::gate {

std::string format_probe(const Probe& probe);
Probe parse_probe(std::string bytes);

}  // namespace kg::gate
