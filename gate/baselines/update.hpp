// The baseline that accepting new runs would give.
#pragma once

#include "judge/compare.hpp"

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
                       Conditions conditions, const UpdateRequest& request);

// Whether these runs, as a baseline, would see as little as the tolerance.
bool is_sharp(const Measured& measured, const Limits& limits);

// How `after` lets through something that `before` would have failed, or "". `after` is null for a removal.
std::string loosening(const Entry& recorded, const Entry* after, const Limits& limits);

}  // namespace kg::gate
