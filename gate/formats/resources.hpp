// The resource baseline file, and the compiler's log that it is made from.
#pragma once

#include <string_view>

#include "model/resources.hpp"

namespace kg::gate {

ResourceBaseline parse_resources(std::string bytes, const std::string& file);
std::string format_resources(const ResourceBaseline& baseline);

// Names, threads and resident warps are left empty in what the two readers below give.

struct PtxasLog {
  // A device function that was not inlined.
  struct Function {
    std::string symbol;
    int spill_bytes = 0;
    std::size_t kernels_before = 0;  // in the log
  };

  std::vector<CompiledKernel> kernels;
  std::vector<Function> functions;
};

// From the output of ptxas -v.
PtxasLog parse_ptxas_log(std::string_view log);

// From the output of nvlink -v, which tells of no spills. It names the architecture only if there are
// several.
std::vector<CompiledKernel> parse_nvlink_log(std::string_view log);

}  // namespace kg::gate
