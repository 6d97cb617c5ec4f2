// In place of a log, the tracer can keep only a list of the kernels that ran. Many processes share it.
#pragma once

#include <string>

namespace kg::trace {

bool lists_launches();
void list_launch(const char* symbol);
void list_problem(const std::string& text);

}  // namespace kg::trace
