// Whether the kernels that a change has touched were launched by a test, and timed by a benchmark.
#pragma once

#include <set>
#include <string>

namespace kg::gate {

// With this variable, the tracer only appends the symbol of each kernel that runs to the file of that name.
inline constexpr const char* kLaunchesFileVariable = "KERNELGATE_LAUNCHES_FILE";
// A line that starts with it says why some launches were not seen.
inline constexpr char kUnseenMark = '!';

struct Coverage {
  bool tested = false;
  bool timed = false;
};

struct ChangedKernel {
  std::string name;
  std::string place;              // file:line, or only the file
  std::set<std::string> targets;  // the gated ones that link it
  Coverage has;
  Coverage needs;  // by the policy
};

}  // namespace kg::gate
