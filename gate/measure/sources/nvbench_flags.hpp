// Command lines for an NVBench program. Its options depend on their order, so the program's own are
// rewritten.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/run.hpp"

namespace kg::gate::nvbench {

using Words = std::vector<std::string>;

// Runs all that `command` selects, and writes JSON to `file`. There is no subset, because an axis that is
// overridden can change the names of its states.
Words measuring_command(const Words& command, const std::string& file);

// Runs one state, such as "scan/T=I32 Elements=2^20", once. `output_of` runs a command of the same program.
// Throws InputError if NVBench cannot be asked for that state alone.
Words single_call_command(const Words& command, const std::string& full_name, const std::vector<Axis>& axes,
                          const std::function<std::string(const Words&)>& output_of);

}  // namespace kg::gate::nvbench
