// Untimed, traced runs of a program that times itself. They give what its own results lack: whether its time
// is the GPU's, the counts that budgets ask for, and the causes of a slowdown.
#pragma once

#include "measure/sources/programs.hpp"
#include "model/policy.hpp"

namespace kg::gate {

// What completes each of the program's runs. It adds the counts that the policy asks for, and takes away the
// time of a benchmark that times only its launches. It traces a benchmark once for each of the two.
std::function<void(Run&)> completion_by_traces(const Program& program, const Placement& placement,
                                               Policy policy, std::string gpu);

// Gives causes to the worst rows that are slower and have none. `base` is asked at most once, and only if the
// change could be traced. It returns null if there is no such program, and may throw.
void add_traced_causes(Verdict& verdict, const std::vector<Run>& runs, const ProgramSource& changed,
                       const std::function<const ProgramSource*()>& base);

}  // namespace kg::gate
