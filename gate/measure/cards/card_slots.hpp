// Spreads a build's tests over the cards, a few to each. CTest's resource groups could do that, but a run has
// only one specification of them, and that is the project's.
#pragma once

#include "model/card.hpp"
#include "model/suite.hpp"
#include "support/files.hpp"

namespace kg::gate {

// Saves the tests of this CTest run from each asking the driver.
void note_cards(const Suite& suite, const std::vector<Card>& cards);

// A place on the card that has the fewest of the build's tests. It waits for one.
class CardSlot {
 public:
  CardSlot(const Suite& suite, bool is_under_ctest);

  [[nodiscard]] const Card& card() const { return card_; }

 private:
  Card card_;
  Descriptor lock_{-1};
};

int tests_at_once(const Card& card);

}  // namespace kg::gate
