// Puts the policy's ratio rules to the sequential rule. They need no stored time.
#pragma once

#include "judge/assessment.hpp"

namespace kg::gate {

// A row for each rule of which the sample holds at least one side.
std::vector<Assessed<RuleRow>> assess_rules(const Assessment& assessment);

// Whether the whole interval of that excess lies beyond its limit.
bool is_surely_beyond(const Difference& excess, const Design& design);

// For a limit that the other build breaks too, a change passes only if it also reads no worse.
TestResult without_benefit_of_noise(TestResult result, double mean, double tolerance);

// The status of a limit with that result.
RuleStatus status_of_limit(const TestResult& result);

}  // namespace kg::gate
