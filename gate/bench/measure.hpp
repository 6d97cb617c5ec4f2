// Times one workload and checks what the timed code produced.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernelgate/bench/timer.hpp"
#include "kernelgate/check/workload.hpp"
#include "kernelgate/cuda/launches.hpp"

namespace kg::detail {

struct Measurement {
  Mode mode = Mode::cold;
  std::vector<double> seconds;  // one for each repetition
  Work work;
  std::optional<Solve> solve;
  std::map<std::string, double> counters;
  std::vector<KernelLaunch> launches;
};

// Throws if the result is wrong or the time impossible. Without a mode: wall if the workload waits, else
// cold.
Measurement measure(const std::string& name, const WorkloadFactory& factory, std::optional<Mode> mode);

}  // namespace kg::detail
