// Runs nvdisasm and Nsight Compute on one kernel of both sides.
#pragma once

#include "measure/sources/untimed_traces.hpp"
#include "model/machine_code.hpp"

namespace kg::gate {

// A kernel that a trace has seen.
struct TracedKernel {
  const TracedCall& call;
  Kernel kernel;
};

// A missing tool costs detail. Each function then gives nothing, and adds to `notices` why.
class ToolkitTools {
 public:
  ToolkitTools(const Suite& suite, Reasons& notices) : suite_(suite), notices_(notices) {}

  std::optional<Pair<Disassembly>> disassemble(const Pair<TracedKernel>& kernels);
  // `share_the_card` lets the two processes start side by side. Nsight Compute then counts for one at a time.
  std::optional<Pair<Profile>> profile(const Pair<TracedKernel>& kernels, bool share_the_card);

 private:
  void note(const Reason& notice);

  const Suite& suite_;
  Reasons& notices_;
  bool has_no_counters_ = false;
};

}  // namespace kg::gate
