#include "measure/pairing/enough_slices.hpp"

#include <gtest/gtest.h>

namespace {

using namespace kg::gate;
using namespace std::chrono_literals;

TEST(EnoughSlices, ALongKernelTakesTenSamplesAndThreeSlices) {
  const std::vector steady{0.0001, 0.0, -0.0001};
  EXPECT_FALSE(has_enough_slices(steady, 9, 1s, 0.01));
  EXPECT_TRUE(has_enough_slices(steady, 10, 1s, 0.01));
  EXPECT_FALSE(has_enough_slices({0.0, 0.0}, 10, 1s, 0.01));
}

TEST(EnoughSlices, AShortKernelGoesOnWhileItsSlicesDisagree) {
  EXPECT_TRUE(has_enough_slices({0.0001, 0.0, -0.0001, 0.0002, 0.0}, 50, 30ms, 0.01));
  EXPECT_FALSE(has_enough_slices({0.01, 0.0, -0.01, 0.02, 0.0}, 50, 30ms, 0.01));
}

}  // namespace
