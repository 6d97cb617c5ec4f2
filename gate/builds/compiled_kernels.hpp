// What the compiler and the device linker made of a build's kernels.
#pragma once

#include "model/resources.hpp"
#include "model/suite.hpp"

namespace kg::gate {

// By architecture. Throws InputError if there is none, and Stop if the build does not hold a kernel's final
// code.
std::map<std::string, KernelResources> compiled_kernels(const Suite& suite);

}  // namespace kg::gate
