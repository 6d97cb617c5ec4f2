// Finds what a change to baselines/ lets through, and whether it says why.
#pragma once

#include <map>
#include <string>

#include "model/verdict.hpp"

namespace kg::gate {

// The JSON files of a baselines folder, by their paths within it.
using Folder = std::map<std::string, std::string>;

// One finding for each loosening. It fails unless the change itself adds the reason.
Verdict review(const Folder& before, const Folder& after);

}  // namespace kg::gate
