// The sequential rule by itself.
#include "stats/sequential.hpp"

#include <cmath>
#include <random>

#include "gate/support.hpp"

namespace {

using namespace kg::gate;
using ResultKind = TestResult::Kind;

constexpr Threshold kUsual{.tolerance = 0.025, .must_see = 0.15, .obvious = 0.25};
constexpr Threshold kHardLimit{.obvious = 0.25};

// The values in turn, until there are so many runs.
TestResult tested(const std::vector<double>& values, std::size_t runs, const Threshold& threshold = kUsual,
                  const Design& design = {.comparisons = 20}) {
  std::vector<double> all(runs);
  for (std::size_t i = 0; i < runs; ++i) all[i] = values[i % values.size()];
  return test(difference_of(all, design), threshold, design);
}

// The example in docs/statistics.md.
TEST(Sequential, CanBeCheckedByHand) {
  const TestResult result = test({.mean = 0.04, .deviation = 0.01, .runs = 10}, kUsual, {.comparisons = 20});
  EXPECT_NEAR(result.half_width, 3.309 * 0.01 / std::sqrt(10), 1e-5);
  EXPECT_EQ(result.kind, ResultKind::worse);
  EXPECT_EQ(test({.mean = 0.029, .deviation = 0.01, .runs = 10}, kUsual, {.comparisons = 20}).kind,
            ResultKind::within);
}

TEST(Sequential, SaysWhatItFoundAndWhatMoreRunsWouldBeFor) {
  struct Case {
    std::vector<double> values;
    std::size_t runs;
    Threshold threshold;
    ResultKind kind;
    Need need;
  };
  for (const Case& each :
       std::vector<Case>{{{0}, 3, kUsual, ResultKind::within, Need::minimum},
                         {{0}, 4, kUsual, ResultKind::within, Need::none},
                         {{-0.1}, 4, kUsual, ResultKind::better, Need::none},
                         {{0.05}, 7, kUsual, ResultKind::inconclusive, Need::minimum},
                         {{0.05}, 10, kUsual, ResultKind::worse, Need::none},
                         {{0.4}, 4, kUsual, ResultKind::inconclusive, Need::minimum},
                         {{0.4}, 5, kUsual, ResultKind::worse, Need::none},
                         {{-0.02, 0.04}, 10, kUsual, ResultKind::within, Need::precision},
                         {{0.04, 0.12}, 10, kUsual, ResultKind::inconclusive, Need::verdict},
                         {{-0.3, 0.3}, 10, kUsual, ResultKind::inconclusive, Need::verdict},
                         {{-0.9, 0.9}, 80, kUsual, ResultKind::inconclusive, Need::none},
                         {{0}, 4, {0.025, 0.15, 0.25, 0, 0.2}, ResultKind::inconclusive, Need::none},
                         {{0.1}, 10, {0.025, 0.15, 0.25, 0.08, 0}, ResultKind::within, Need::none},
                         {{-0.011, -0.01}, 4, kHardLimit, ResultKind::better, Need::none},
                         {{-0.03, 0.02}, 4, kHardLimit, ResultKind::inconclusive, Need::verdict},
                         {{-0.03, 0.02}, 80, kHardLimit, ResultKind::inconclusive, Need::none},
                         {{0.001}, 10, kHardLimit, ResultKind::worse, Need::none}}) {
    const TestResult result = tested(each.values, each.runs, each.threshold);
    EXPECT_EQ(std::pair(result.kind, result.need), std::pair(each.kind, each.need))
        << each.values.back() << " in " << each.runs;
  }
}

TEST(Sequential, DropsAnOutlierOnlyOnceItIsKnownToBeRare) {
  std::vector<double> values(14);
  values.front() = 0.7;
  EXPECT_NE(tested(values, 10).need, Need::none);
  EXPECT_EQ(tested(values, 14).need, Need::none);
  EXPECT_EQ(tested(values, 5, kUsual, {Design::Kind::files}).kind, ResultKind::within);
}

TEST(Sequential, PromisesOnlyWhatTheTimeLimitAffords) {
  const auto detectable = [](std::size_t runs) {
    return tested({-0.02, 0.02}, 10, kUsual, {.affordable_runs = runs}).detectable;
  };
  EXPECT_GT(detectable(10), 1.5 * detectable(80));
}

TEST(Sequential, NeverImprovesAsTheRunsGetSlower) {
  std::mt19937 random{2};
  for (unsigned trial = 0; trial < 300; ++trial) {
    std::normal_distribution<double> noise{-0.1, 0.0002 * (trial + 1)};
    std::vector<double> values(kLooks.at(trial % 6));
    for (double& value : values) value = noise(random);
    ResultKind worst = ResultKind::within;
    for (int step = 0; step < 40; ++step) {
      const ResultKind kind = std::min(tested(values, values.size()).kind, ResultKind::within);
      ASSERT_LE(kind, worst) << "trial " << trial;
      worst = kind;
      for (double& value : values) value += 0.01;
    }
  }
}

// So many gates would take too long through the whole judge. With no tolerance, nothing but the risk protects
// them.
TEST(Sequential, FailsAtMostOneUnchangedGateInAThousand) {
  std::mt19937 random{1};
  std::normal_distribution<double> noise{0, 0.07};
  int failed = 0;
  for (int gate = 0; gate < 10'000; ++gate) {
    std::vector<double> values;
    TestResult result{.need = Need::minimum};
    while (result.need != Need::none) {
      for (const std::size_t look = next_look(values.size()); values.size() < look;)
        values.push_back(noise(random));
      result = test(difference_of(values, {}), {0, 0.15, 0.25}, {});
    }
    failed += result.kind == ResultKind::worse ? 1 : 0;
  }
  EXPECT_LE(failed, 10);
}

}  // namespace
