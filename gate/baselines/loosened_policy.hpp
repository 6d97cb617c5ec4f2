// Finds what one policy lets through that another did not.
#pragma once

#include "model/baseline_folder.hpp"

namespace kg::gate {

struct Loosening {
  std::string subject;  // a benchmark, a rule or a pattern
  std::string example;  // a name that it covers, which a reason must cover too
  std::string gpu;
  Reasons changes;
};

// A GPU that no policy names, and so stands for all such.
inline constexpr const char* kAnyOtherGpu = "any other GPU";

// For each benchmark that has a baseline, and for whatever else the policies' patterns can match.
// The baselines of `before` are under the names of `after`.
std::vector<Loosening> loosened_policy(const BaselineFolder& before, const BaselineFolder& after);

}  // namespace kg::gate
