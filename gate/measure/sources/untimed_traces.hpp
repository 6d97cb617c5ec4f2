// Untimed, traced runs of a program that times itself. They give what its own results lack: whether its time
// is the GPU's, the counts that budgets ask for, and the causes of a slowdown.
#pragma once

#include "measure/sources/programs.hpp"
#include "model/policy.hpp"

namespace kg::gate {

// False for a command that runs all of its benchmarks, and marks none.
bool can_trace_one_call(const Program& program, const Measured& timed);

// What one call of a benchmark does on the GPU.
struct TracedCall {
  Measured measured;                        // unmeasured if the trace failed
  Command command;                          // makes the same calls again, without the tracer
  std::unique_ptr<TemporaryFolder> folder;  // has the logs and the machine code
  double seconds = 0;                       // that its process took
};

// With a time limit. Of a command that cannot make one call, it gives one launch of each kernel.
// If the change's trace fails, the base's may be left empty.
Pair<TracedCall> trace_for_the_cause(const Pair<const ProgramSource*>& sources, const std::string& name,
                                     const Measured& timed, bool card_has_room_for_both);

class UntimedTraces {
 public:
  // The source must outlive it.
  explicit UntimedTraces(const ProgramSource& source) : source_(source) {}

  // Takes away the time of a benchmark that times only its launches, and adds the counts that the policy asks
  // for. Those come with a benchmark's first run, and later only if it is named in `to_recount`.
  void complete(Run& run, const Policy& policy, const std::string& gpu,
                const std::set<std::string>& to_recount = {});

 private:
  void require_the_gpus_time(Measured& measured);

  const ProgramSource& source_;
  std::map<std::string, double> unawaited_us_;  // by the benchmarks' full names
  std::set<std::string> counted_;
};

}  // namespace kg::gate
