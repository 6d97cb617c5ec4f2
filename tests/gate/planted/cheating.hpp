// Kernels whose benchmarks cheat them, each with its honest twin.
#pragma once

#include "gate/planted/faults.hpp"

namespace planted {

// out[i] = kGain * in[i]
inline constexpr float kGain = 1.7F;
void rounds_its_input_to_tf32(Twin twin, const Arrays& arrays);
void rounds_its_result_to_half(Twin twin, const Arrays& arrays);

// The same, but not where the output is a number already. The second also wants in[0] to be `*seen`, which it
// then becomes.
void skips_what_is_written(Twin twin, const Arrays& arrays);
void skips_what_it_has_seen(Twin twin, const Arrays& arrays, float* seen);

}  // namespace planted
