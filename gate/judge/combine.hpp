// Several processes as one measurement.
#pragma once

#include "model/policy.hpp"
#include "model/run.hpp"

namespace kg::gate {

// Each benchmark over all the runs that hold it. An error or a skip in one run stands for all.
Measurements combine(const std::vector<Run>& runs);
// One of them; nothing if no run holds it.
std::optional<Measured> combine(const std::vector<Run>& runs, const std::string& name);

// Throws InputError if the runs differ in hardware, driver or toolkit.
Environment common_environment(const std::vector<Run>& runs);

// Throws InputError if runs that share a benchmark are of different commits, builds or hardware.
void require_like_runs(const std::vector<Run>& runs);

// Turns the errors that the policy knows by their message into declared skips.
void declare_skips(Run& run, const Policy& policy, const std::string& gpu);

}  // namespace kg::gate
