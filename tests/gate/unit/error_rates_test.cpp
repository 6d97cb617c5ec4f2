// False alarms and power of the whole judge, on the simulated cards. `simulate` gives the same over more
// gates.
#include "gate/simulation/simulator.hpp"
#include "gate/support.hpp"

namespace {

using simulation::Against;

constexpr std::array kBothReferences{Against::base, Against::baseline};

TEST(ErrorRates, UnchangedCodeIsGreenOnEveryCard) {
  for (const Against against : kBothReferences) {
    for (const simulation::Card& card : simulation::kCards)
      EXPECT_EQ(simulation::rates_of({card, against, 4}, {}, 15).green, 1) << card.name;
  }
}

TEST(ErrorRates, ASlowdownOfTheDetectableSizeFailsNineTimesInTen) {
  for (const Against against : kBothReferences) {
    for (const simulation::Card& card : {simulation::kQuiet, simulation::kNoise3, simulation::kTwoSpeeds}) {
      const simulation::Power power = simulation::power_at_detectable({card, against, 2}, 100);
      EXPECT_GE(power.red, 0.9) << card.name;
      EXPECT_LT(power.detectable, 0.045) << card.name;
    }
  }
}

TEST(ErrorRates, HalfAsSlowAgainIsRedWithinFiveRuns) {
  for (const Against against : kBothReferences) {
    for (const simulation::Card& card : {simulation::kQuiet, simulation::kNoise3, simulation::kTwoSpeeds})
      EXPECT_EQ(simulation::rates_of({card, against, 1}, {0.5}, 30).red_within_five, 1) << card.name;
  }
}

TEST(ErrorRates, ASlowdownThatComesAndGoesSeldomPasses) {
  for (const Against against : kBothReferences) {
    const simulation::Setup setup{simulation::kNoise1, against, 1};
    EXPECT_LE(simulation::rates_of(setup, {1, 0.5}, 160).green, 0.1);
    EXPECT_LE(simulation::rates_of(setup, {.slow_call = 10}, 50).green, 0.06);
  }
}

}  // namespace
