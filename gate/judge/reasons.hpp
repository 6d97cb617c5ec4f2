// The reasons that a change itself gives. One that was there before explains an earlier change.
#pragma once

#include "model/baseline_folder.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

std::string added_policy_reason(const Policy& before, const Policy& after, const std::string& name,
                                const std::string& gpu);

// Of a program's rows against the base, lets pass those that the change records anew, or removes, with a
// reason. A limit that the change sets binds even if the base is beyond it too.
void accept_recorded_changes(Verdict& verdict, const BaselineFolder& before, const BaselineFolder& after,
                             const std::string& program, const std::string& gpu);

}  // namespace kg::gate
