// The resource baseline file, and the compiler's log that it is made from.
#pragma once

#include <string_view>

#include "model/resources.hpp"

namespace kg::gate {

ResourceBaseline parse_resources(std::string bytes, const std::string& file);
std::string format_resources(const ResourceBaseline& baseline);

// From the output of ptxas -v. Names, threads and resident warps are left empty.
std::vector<CompiledKernel> parse_ptxas_log(std::string_view log);

}  // namespace kg::gate
