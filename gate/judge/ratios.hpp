// Rules within one run, which need no stored time.
#pragma once

#include "judge/compare.hpp"

namespace kg::gate {

// The rule's ratio in each run that has both of its sides.
std::vector<double> ratios_in(const std::vector<Run>& runs, const RatioRule& rule);

// A row for each rule of which the runs hold at least one side. `combined` is combine(runs).
std::vector<RuleRow> judge_rules(const std::vector<Run>& runs, const Measurements& combined,
                                 const Policy& policy, const Conditions& conditions);

// A threshold a noise margin below a rule's measured ratio.
double proposed_threshold(double ratio, double margin);

}  // namespace kg::gate
