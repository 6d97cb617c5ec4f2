#pragma once

#include "attention/attention.hpp"

namespace kernels {

// Throws for what no variant takes. Returns whether the output has any element.
bool has_work(const Attention& problem);

// How many tiles of `queries` all the heads have together.
unsigned query_tiles_of(const AttentionShape& shape, std::size_t queries);

}  // namespace kernels
