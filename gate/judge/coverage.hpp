// Says which changed kernels nothing ran.
#pragma once

#include "model/verdict.hpp"

namespace kg::gate {

// Turns the verdict's changed kernels into findings. They stay as they are while it is partial, because
// another shard may have run them.
void judge_coverage(Verdict& verdict);

}  // namespace kg::gate
