// Faults in how a kernel takes its memory and its shape, each with its correct twin.
#pragma once

#include <kernelgate/check/sweeps.hpp>

#include "gate/planted/faults.hpp"

namespace planted {

// out[i] = 2 * in[i], by way of `workspace`, which the broken twin takes to be zero.
void adds_to_a_workspace(Twin twin, const Arrays& arrays, float* workspace);

// out[i] = 2 * in[i]. The broken twin looks only at the alignment of `in`.
void takes_the_output_for_aligned(Twin twin, const Arrays& arrays);
// The same. The broken twin clears the output first.
void clears_its_output(Twin twin, const Arrays& arrays);

// out = 2 * in, for each layer. A block takes 8 rows of 4 layers, and the broken twins cut the grid off.
void grid_y_cut_off(Twin twin, const Arrays& arrays, kg::Volume volume);
void grid_z_cut_off(Twin twin, const Arrays& arrays, kg::Volume volume);

// out = 2 * in. The broken twin rounds each row of the output up to four elements.
void writes_the_padding(Twin twin, const Arrays& arrays, kg::Shape shape, std::size_t in_pitch,
                        std::size_t out_pitch);
// The same. The broken twin takes the input's rows to adjoin.
void ignores_the_pitch(Twin twin, const Arrays& arrays, kg::Shape shape, std::size_t in_pitch,
                       std::size_t out_pitch);

// out = in × b. The broken twin drops what is left of k after its last 16.
void drops_the_rest_of_k(Twin twin, const Arrays& arrays, const float* b, kg::Product product);

}  // namespace planted
