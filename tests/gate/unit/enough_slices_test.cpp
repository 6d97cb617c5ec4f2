#include "measure/pairing/enough_slices.hpp"

#include <gtest/gtest.h>

namespace {

using namespace kg::gate;
using namespace std::chrono_literals;

constexpr SliceNeeds kInDoubt{.tolerance = 0.01, .first_pair_was_plain = false};
constexpr SliceNeeds kPlain{.tolerance = 0.01, .first_pair_was_plain = true};

TEST(EnoughSlices, ALongKernelTakesTenSamplesUnlessItsFirstPairWasPlain) {
  const std::vector steady{0.0001, 0.0, -0.0001};
  EXPECT_FALSE(has_enough_slices(steady, 9, 1s, kInDoubt));
  EXPECT_TRUE(has_enough_slices(steady, 10, 1s, kInDoubt));
  EXPECT_TRUE(has_enough_slices(steady, 4, 1s, kPlain));
  EXPECT_FALSE(has_enough_slices({0.0, 0.0}, 3, 1s, kPlain));
}

TEST(EnoughSlices, ALongKernelWhoseSlicesDisagreeTakesTenSamplesAnyway) {
  const std::vector scattered{0.01, 0.0, -0.01};
  EXPECT_FALSE(has_enough_slices(scattered, 9, 1s, kPlain));
  EXPECT_TRUE(has_enough_slices(scattered, 10, 1s, kPlain));
}

}  // namespace
