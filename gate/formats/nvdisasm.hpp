// What nvdisasm prints for one kernel, with --print-code and --print-line-info-inline.
#pragma once

#include "model/machine_code.hpp"

namespace kg::gate {

// Lines that it does not know are passed over.
Disassembly parse_listing(const std::string& text);

}  // namespace kg::gate
