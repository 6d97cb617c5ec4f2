// What CMake, compilers and tests print when they fail.
#pragma once

#include <string>

namespace kg::gate {

// Its first errors, each with the lines that go with it, and each once. If it names none, its last lines.
std::string lines_that_matter(const std::string& output);

}  // namespace kg::gate
