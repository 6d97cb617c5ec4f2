// The Python packages that a traced program's libraries came from.
#pragma once

#include <set>
#include <string>

#include "model/environment.hpp"

namespace kg::gate {

// Of those that work on the GPU. Each library is a path through site-packages or dist-packages.
Environment gpu_package_versions(const std::set<std::string>& libraries);

// Whether one of them hands out device memory from a pool of its own, which the tracer cannot look into.
bool has_a_closed_pool(const std::set<std::string>& libraries);

}  // namespace kg::gate
