// Takes another card of the same model into a baseline, so that the spread between cards is known.
#pragma once

#include "baselines/update.hpp"

namespace kg::gate {

// The baseline's own times stay. The runs must be of the code that it was recorded from, or come with a
// reason.
UpdatePlan plan_added_card(const std::optional<Baseline>& old, const std::vector<Run>& runs,
                           const Policy& policy, const Conditions& conditions, const std::string& reason);

}  // namespace kg::gate
