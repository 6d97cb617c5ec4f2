// Runs a workload and checks everything that its buffers can show. CUDA errors become findings.
#pragma once

#include <string>
#include <vector>

#include "kernelgate/check/compare.hpp"
#include "kernelgate/check/workload.hpp"

namespace kg {

// Runs it under each of three poisons, and checks launch errors, guard bands, inputs and verify() each time.
// Memory that the code allocates for itself is poisoned too, and must not keep growing from launch to launch.
// After a wrong result it varies one poison at a time, to name the memory that should not have been read.
Check run(const Workload& workload);

// kg::run, and then a launch with each end of each buffer against unmapped memory. That finds stray accesses
// beyond the guard bands, and stray reads whose value goes unused. Such a fault breaks the CUDA context.
// A buffer takes part only if nothing but launch(), reset() and verify() has called its device().
Check check_bounds(const Workload& workload);

// The result is right even when the inputs arrive late, on the stream that launch() is given.
Check check_stream_use(const Workload& workload);

// launch() can be captured in a graph, and the graph gives the right result twice.
Check check_capture(const Workload& workload);

inline constexpr int kDeterminismRuns = 5;

// Every run gives the same bits in all Output and InOut buffers.
Check check_determinism(const Workload& workload, int runs = kDeterminismRuns);

// The result is right under each pattern of values that its buffers allow: see values.hpp.
Check check_values(const Workload& workload);

// The results follow the low bits of the inputs and have low bits of their own, as far as the workload's
// ComputesIn has them. That finds TF32 or half in place of float, however loose the tolerance is.
Check check_precision(const Workload& workload);

// All of the above that apply. A workload that waits on the host or takes no stream is not captured, and one
// with kAnyOrder need not be deterministic.
Check check_all(const Workload& workload);

// The result is right when an Output is the very memory of an Input of the same type and size. It tries each
// such pair, or only those with the input of that name.
Check check_in_place(const Workload& workload, const std::string& input = "");

// kg::run with each buffer in turn at each offset within 16 bytes, and with all of them shifted, alike and
// unlike. Scratch buffers stay aligned.
Check check_offsets(const WorkloadFactory& factory);

struct Strategy {
  std::string name;
  WorkloadFactory factory;
};

// Each strategy is correct, and its Output and InOut buffers agree with those of the first, in order.
// Workloads that declare their inputs in the same order get the same values.
Check check_equivalence(const std::vector<Strategy>& strategies, const Tolerance& tolerance = Bitwise{},
                        const CompareOptions& options = {});

}  // namespace kg
