// What the judge cannot see in the runs.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace kg::gate {

// How many runs a benchmark can have.
struct Budget {
  std::size_t runs = 0;  // 0 for result files, which are judged once as they are
  bool spent = false;
};

struct Conditions {
  std::string today;
  std::string gpu;             // for the policy; without it, the one that the runs name
  std::size_t suite_size = 0;  // benchmarks in all programs, if there are others
  Budget budget;
  bool recording = false;                            // the runs are to become the baseline
  bool card_has_baselines = false;                   // for other programs
  std::string disturbance;                           // why the runner's times cannot be trusted
  std::function<bool(const std::string&)> selected;  // set if only some benchmarks were asked for
  std::optional<double> tolerance;                   // of pairs, in place of the policy's
  std::string record_command;     // what accepts the new times; "" while that is being done
  std::string attribute_command;  // what tells the driver's share from the code's

  [[nodiscard]] bool selects(const std::string& name) const { return !selected || selected(name); }
};

}  // namespace kg::gate
