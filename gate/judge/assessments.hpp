// Which references judge a program, given the evidence so far. `next` and `decide` both start from here.
#pragma once

#include <set>

#include "judge/assessment.hpp"

namespace kg::gate {

struct Assessments {
  // The evidence and the policy must outlive it.
  Assessments(const Evidence& evidence, const Policy& policy);

  // Each is there once its sample has a run.
  std::optional<Assessment> base;
  std::optional<Assessment> baseline;
  std::optional<Assessment> baselines_commit;

  // The benchmarks that the baseline must judge. An empty set means all, and no set means none.
  std::optional<std::set<std::string>> for_the_baseline;
  // The benchmarks whose time the baseline cannot judge by itself, each with the cause.
  std::map<std::string, Why> times_to_pair;
  // Those, and the benchmarks of the rules and budgets that new software may have broken.
  std::set<std::string> for_the_baselines_commit;
};

// Whether the evidence has a baseline, and that is from the hardware that the assessment's runs name.
bool has_usable_baseline(const Evidence& evidence, const Assessment& assessment);

// Whether the machine code and the launches are the same. Nothing if the program does not say.
std::optional<bool> launches_the_same(const Measured& before, const Measured& after);

}  // namespace kg::gate
