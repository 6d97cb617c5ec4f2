// What Nsight Compute is asked for, and the table that it answers with.
#pragma once

#include "model/machine_code.hpp"

namespace kg::gate {

// The options of ncu that make it count what a Profile holds, and print it as parse_profile reads it.
std::vector<std::string> profile_options();

// Of the first launch in its log. Nothing if there is none, or its instructions were not counted.
std::optional<Profile> parse_profile(const std::string& log);

}  // namespace kg::gate
