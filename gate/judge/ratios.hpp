// Puts the policy's ratio rules to the sequential rule. They need no stored time.
#pragma once

#include "judge/assessment.hpp"

namespace kg::gate {

// A row for each rule of which the sample holds at least one side.
std::vector<Assessed<RuleRow>> assess_rules(const Assessment& assessment);

// The status of a limit with that result.
RuleStatus status_of_limit(const TestResult& result);

}  // namespace kg::gate
