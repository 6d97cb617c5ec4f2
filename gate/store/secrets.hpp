// Keeps tokens and passwords out of what the gate reports. A report can end up in a public comment, where no
// CI service masks them.
#pragma once

#include <filesystem>

#include "model/verdict.hpp"

namespace kg::gate {

// Those of our environment, and of that build's CMake cache if there is one.
void hide_secrets(Verdict& verdict, const std::filesystem::path& build_dir);

}  // namespace kg::gate
