// Compares how two builds run a program.
#pragma once

#include "builds/folders.hpp"

namespace kg::gate {

// "its arguments change" and the like. No value is shown, since one may be a secret.
std::vector<std::string> changed_definition(const Program& before, const Folders& then, const Program& after,
                                            const Folders& now);

}  // namespace kg::gate
