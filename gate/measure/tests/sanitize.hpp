// memcheck and racecheck on what a change touches, for as long as a pull request can wait.
#pragma once

#include <optional>
#include "model/card.hpp"
#include "model/comparison.hpp"
#include "model/suite.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// The targets with SANITIZE that differ from the base's. Without a base, the change is what is not committed.
std::vector<std::string> changed_sanitized_targets(const Suite& suite,
                                                   const std::optional<Comparison>& comparison);

// One row of this name, one more for each program and tool that found a fault, and a notice of what is left.
Verdict sanitize(const Suite& suite, const std::vector<std::string>& targets, const Card& card,
                 const std::string& name);

}  // namespace kg::gate
