// Whether the kernels that a change has touched were launched by a test, and timed by a benchmark.
#pragma once

#include <set>
#include <string>
#include <vector>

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
  std::string symbol;
  std::string place;              // file:line, or only the file
  std::set<std::string> targets;  // the gated ones that link it
  // Its hashes, if another kernel has its name. A benchmark's results hold no symbols.
  std::set<std::string> telling_code;
  bool shares_its_symbol = false;  // with another kernel, as static ones can
  bool may_be_a_child = false;     // which the device launches, unseen
  Coverage has;
  Coverage needs;  // by the policy
};

struct ChangedKernels {
  std::vector<ChangedKernel> kernels;
  std::vector<std::string> unreadable;  // changed files whose machine code is compressed, or only PTX
};

}  // namespace kg::gate
