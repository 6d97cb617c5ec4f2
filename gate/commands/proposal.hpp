// An update that has been worked out, and is written only once it is accepted.
#pragma once

#include "model/verdict.hpp"
#include "store/replace.hpp"

namespace kg::gate::commands {

struct Proposal {
  Verdict verdict;
  std::vector<Replacement> files;
};

// Writes the files if the verdict passes, and the user has accepted them or does so at the prompt.
Verdict carry_out(Proposal proposal, bool accepted);

}  // namespace kg::gate::commands
