// The baseline that accepting new runs would give.
#pragma once

#include "judge/evidence.hpp"

namespace kg::gate {

struct UpdateRequest {
  std::string reason;
  bool accept_drift = false;
};

struct UpdatePlan {
  Baseline baseline;
  bool changed = false;
  // Old against new. It passes if the baseline may be written, and otherwise says what stands in the way.
  Verdict verdict;
};

// Entries that did not move keep their values.
UpdatePlan plan_update(const std::optional<Baseline>& old, const std::vector<Run>& runs, const Policy& policy,
                       const Conditions& conditions, const UpdateRequest& request);

}  // namespace kg::gate
