// From runs to what a baseline keeps.
#pragma once

#include "model/baseline.hpp"

namespace kg::gate {

// What a baseline keeps of a measurement. Its time is its best so far.
Entry make_entry(const std::string& name, const Measured& measured);

Acceptance make_acceptance(const Environment& environment, const std::string& date,
                           const std::string& reason);

// A new baseline from runs without errors. Of `previous` it keeps only the history.
Baseline record(const std::vector<Run>& runs, const std::optional<Baseline>& previous,
                const std::string& date, const std::string& reason);

}  // namespace kg::gate
