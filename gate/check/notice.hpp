#pragma once

#include <string>

namespace kg::detail {

// Says on standard error what a check left out. The same words are said once in a process.
void notice(const std::string& text);

// The same for a check that could not be made, and why. The gate's verdict repeats it.
void not_checked(const std::string& what);

}  // namespace kg::detail
