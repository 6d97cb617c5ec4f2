// Runs a workload under each poison, and names the memory that a wrong result was read from.
#pragma once

#include "check/rig.hpp"

namespace kg::detail {

Check run_under_each_poison(Rig& rig);

Check same_results_each_run(Rig& rig, Shade shade, int runs);

// Passes at once unless memory has grown.
Check leaks_since_the_first_launch(Rig& rig);

}  // namespace kg::detail
