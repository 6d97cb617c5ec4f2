// Finds the card that a build expects, and tells whether it is fit to be timed.
#pragma once

#include "model/card.hpp"
#include "model/suite.hpp"

namespace kg::gate {

// What `kernelgate probe` prints. It loads the driver, which can hang, so others run it as a child with a
// time limit.
Probe probe_cards();

enum class Purpose : std::uint8_t { correctness, timing };

// The visible cards that suit the build. Throws Stop, naming what was expected and what was found, if there
// is none.
std::vector<Card> find_cards(const Suite& suite, Purpose purpose);

// It waits a moment for the load of our own last process to fade.
OtherUsers other_users_of(const Card& card);

// What a test's results on this card are labelled with.
std::string label_for(const Card& card, const Suite& suite);

}  // namespace kg::gate
