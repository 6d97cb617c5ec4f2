#include "measure/enough_slices.hpp"

#include <gtest/gtest.h>

namespace {

using namespace kg::gate;
using namespace std::chrono_literals;

constexpr SliceNeeds kTailIsOpen{.tolerance = 0.01, .may_have_a_tail = true};
constexpr SliceNeeds kNoTail{.tolerance = 0.01, .may_have_a_tail = false};

TEST(EnoughSlices, ALongKernelTakesTenSamplesUntilATailIsRuledOut) {
  const std::vector steady{0.0001, 0.0, -0.0001};
  EXPECT_FALSE(has_enough_slices(steady, 9, 1s, kTailIsOpen));
  EXPECT_TRUE(has_enough_slices(steady, 10, 1s, kTailIsOpen));
  EXPECT_TRUE(has_enough_slices(steady, 4, 1s, kNoTail));
  EXPECT_FALSE(has_enough_slices({0.0, 0.0}, 3, 1s, kNoTail));
}

TEST(EnoughSlices, ALongKernelWhoseSlicesDisagreeTakesTenSamplesAnyway) {
  const std::vector scattered{0.01, 0.0, -0.01};
  EXPECT_FALSE(has_enough_slices(scattered, 9, 1s, kNoTail));
  EXPECT_TRUE(has_enough_slices(scattered, 10, 1s, kNoTail));
}

}  // namespace
