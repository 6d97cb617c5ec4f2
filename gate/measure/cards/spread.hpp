// Has CTest run a build's benchmark programs at once, each on cards of its own, by its resource allocation.
#pragma once

#include "model/card.hpp"
#include "model/suite.hpp"
#include "model/tests.hpp"

namespace kg::gate {

// For the CTest run that is about to start. `idle` are the programs that will not run. Returns the number of
// cards, or 1 if the programs run one after the other.
std::size_t spread_over_cards(const Suite& suite, const std::set<std::string>& idle,
                              const std::vector<ListedTest>& tests);

// Whether this process is a test that CTest has given cards.
bool is_spread();
// Those, among all of them.
std::vector<Card> allotted_cards(const std::vector<Card>& cards);

}  // namespace kg::gate
