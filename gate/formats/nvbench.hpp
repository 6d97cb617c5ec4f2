// NVBench's JSON.
#pragma once

#include "formats/json.hpp"
#include "model/run.hpp"

namespace kg::gate {

// What read_nvbench needs of one of a benchmark's "states", which is a small part of it.
Json condense_nvbench_state(const Json& state);

// Its states must be condensed.
Run read_nvbench(const Json& document, std::optional<int> only_device);

}  // namespace kg::gate
