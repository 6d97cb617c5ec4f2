// From runs to what a baseline keeps.
#pragma once

#include "model/baseline.hpp"

namespace kg::gate {

// What a baseline keeps of a measurement. Its time is its best so far.
Entry make_entry(const std::string& name, const Measured& measured);

// The entry's ratios of added cards, once its time is one from `card`.
std::map<std::string, double> cards_relative_to(const std::string& card, const Entry& entry);

Acceptance make_acceptance(const Environment& environment, const std::string& date,
                           const std::string& reason);

// A new baseline from runs without errors. Of `previous` it keeps the history, the added cards and, unless
// `accept_drift` is set, the best times.
Baseline record(const std::vector<Run>& runs, const std::optional<Baseline>& previous,
                const std::string& date, const std::string& reason, bool accept_drift = false);

}  // namespace kg::gate
