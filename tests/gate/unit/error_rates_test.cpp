// False alarms and power, on the simulated cards.
#include "gate/simulation/simulator.hpp"
#include "gate/support.hpp"

namespace {

using simulation::Against;

TEST(ErrorRates, OfUnchangedCodeAndOfADetectableSlowdown) {
  EXPECT_EQ(simulation::rates_of({simulation::kNoise3}, {}, 100).green, 1);
  EXPECT_NEAR(simulation::power_at_detectable({simulation::kNoise3}, 100).red, 0.5, 0.2);
}

TEST(ErrorRates, OfLargeAndOfIntermittentSlowdowns) {
  EXPECT_EQ(simulation::rates_of({simulation::kQuiet}, {0.5}, 20).red_within_five, 0);
  EXPECT_NEAR(simulation::rates_of({simulation::kQuiet}, {1, 0.5}, 200).green, 0.125, 0.06);
  EXPECT_NEAR(simulation::rates_of({simulation::kQuiet, Against::baseline}, {1, 0.5}, 200).green, 0.5, 0.1);
  EXPECT_GT(simulation::rates_of({simulation::kQuiet}, {.slow_call = 10}, 50).green, 0.9);
}

}  // namespace
