// The gate on what kernels need of an SM. It reads the compiler's output, so it needs no GPU.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/verdict.hpp"

namespace kg::gate {

inline constexpr int kResourcesFormat = 1;

struct Resources {
  int registers = 0;
  int spill_bytes = 0;  // stores
  int stack_bytes = 0;
  int shared_bytes = 0;  // static
  int threads = 0;       // per block: from __launch_bounds__, or else 256
  int resident_warps = 0;

  bool operator==(const Resources&) const = default;
};

using KernelResources = std::map<std::string, Resources>;

struct CompiledKernel {
  std::string symbol;
  std::string architecture;  // "sm_90a"
  Resources resources;
};

// From the output of ptxas -v. Threads and resident warps are left at zero.
std::vector<CompiledKernel> parse_ptxas_log(std::string_view log);

// The warps of this kernel that one SM holds. 0 if it cannot launch.
int resident_warps(const Resources& resources, const std::string& architecture);

struct ResourceChange {
  std::string date;
  std::string reason;
  std::vector<std::string> kernels;

  bool operator==(const ResourceChange&) const = default;
};

struct ResourceBaseline {
  KernelResources kernels;
  std::vector<ResourceChange> history;
};

ResourceBaseline parse_resources(std::string bytes, const std::string& file);
std::string format_resources(const ResourceBaseline& baseline);

// A new or larger spill, or a lost step of occupancy, in words; "" if there is neither.
std::string resource_regression(const Resources& before, const Resources& after);

// One finding for each kernel that changed. Regressions fail if `blocking`; a kernel that cannot launch
// always does.
Verdict compare_resources(const KernelResources& before, const KernelResources& after,
                          const std::string& architecture, bool blocking);

}  // namespace kg::gate
