// Change points, on seeded simulations.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <utility>

#include "stats/change_points.hpp"

namespace {

using namespace kg::gate;
using Level = std::function<double(std::size_t)>;

constexpr std::uint32_t kRuns = 500;

std::vector<Shift> shifts_in(const Level& level, unsigned seed,
                             const std::vector<PastSetup>& runs = std::vector<PastSetup>(kRuns)) {
  std::mt19937 random{seed};
  std::normal_distribution<double> noise{0, 0.01};
  Series series;
  for (std::uint32_t i = 0; i < kRuns; ++i)
    series.points.push_back({i, static_cast<float>(100 * level(i) * std::exp(noise(random)))});
  return find_shifts(series, runs);
}

Level step_at(std::size_t place, double ratio) {
  return [=](std::size_t i) { return i >= place ? ratio : 1; };
}

TEST(ChangePoints, PlaceAStepOfThreePercentWithinTwoCommits) {
  unsigned placed = 0;
  unsigned held = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    const std::uint32_t place = 20 + seed;
    const std::vector<Shift> shifts = shifts_in(step_at(place, 1.03), seed);
    if (shifts.size() != 1 || shifts[0].is_creep) continue;
    if (shifts[0].at + 2 >= place && shifts[0].at <= place + 2) ++placed;
    if (shifts[0].good < place && place <= shifts[0].bad) ++held;
  }
  RecordProperty("placed", static_cast<int>(placed));
  EXPECT_GE(placed, 380U);
  EXPECT_GE(held, 392U);
}

TEST(ChangePoints, FindNothingInFlatSeriesOrInOneDisturbedRun) {
  unsigned findings = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    if (!shifts_in([&](std::size_t i) { return seed % 2 == 0 && i == seed ? 1.5 : 1; }, seed).empty())
      ++findings;
  }
  RecordProperty("findings", static_cast<int>(findings));
  EXPECT_LE(findings, 4U);
}

TEST(ChangePoints, FindCreepAndAShortBump) {
  for (const Level& level : {Level{[](std::size_t i) { return std::pow(1.008, i / 84); }},
                             Level{[](std::size_t i) { return 1 + 0.0001 * static_cast<double>(i); }}}) {
    const std::vector<Shift> shifts = shifts_in(level, 1);
    ASSERT_EQ(shifts.size(), 1U);
    EXPECT_TRUE(shifts[0].is_creep);
    EXPECT_NEAR(shifts[0].ratio, 1.04, 0.01);
  }
  const std::vector<Shift> bump = shifts_in([](std::size_t i) { return i >= 200 && i < 205 ? 1.1 : 1; }, 1);
  ASSERT_EQ(bump.size(), 2U);
  EXPECT_EQ(std::pair(bump[0].at, bump[1].at), std::pair(200U, 205U));
  EXPECT_TRUE(bump[0].is_undone);
}

TEST(ChangePoints, BlameANewDriverButNotCardsThatTakeTurns) {
  std::vector<PastSetup> runs(kRuns);
  for (std::size_t i = 0; i < kRuns; ++i)
    runs[i] = {.card = i % 2 == 0 ? "a" : "b", .driver = i < 100 ? "580" : "590"};
  EXPECT_EQ(shifts_in(step_at(100, 1.05), 1, runs).at(0).cause, "driver 580 -> 590");
  EXPECT_EQ(shifts_in(step_at(108, 1.1), 1, runs).at(0).cause, "");
  runs[101].driver = runs[103].driver = "580";
  const Level by_driver = [&](std::size_t i) { return runs[i].driver == "590" ? 1.1 : 1; };
  EXPECT_THAT(shifts_in(by_driver, 1, runs),
              testing::ElementsAre(testing::Field(&Shift::cause, "driver 580 -> 590")));
}

// A fleet whose second card is 2% slower, and gets `share` of the runs.
std::vector<Shift> shifts_on_two_cards(const Level& level, double share, unsigned seed) {
  std::mt19937 random{seed};
  std::normal_distribution<double> noise{0, 0.002};
  std::vector<PastSetup> runs;
  Series series;
  for (std::uint32_t i = 0; i < 100; ++i) {
    const bool is_second = std::bernoulli_distribution{share}(random);
    runs.push_back({.card = is_second ? "b" : "a"});
    series.points.push_back(
        {i, static_cast<float>(100 * level(i) * (is_second ? 1.02 : 1) * std::exp(noise(random)))});
  }
  return find_shifts(series, runs);
}

TEST(ChangePoints, SeeThroughCardsThatDiffer) {
  unsigned findings = 0;
  unsigned placed = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const double share = seed % 2 == 0 ? 0.5 : 0.2;
    if (!shifts_on_two_cards(step_at(0, 1), share, seed).empty()) ++findings;
    const std::vector<Shift> shifts = shifts_on_two_cards(step_at(50, 1.015), share, seed);
    if (shifts.size() == 1 && shifts[0].at == 50) ++placed;
  }
  RecordProperty("findings", static_cast<int>(findings));
  RecordProperty("placed", static_cast<int>(placed));
  EXPECT_LE(findings, 2U);
  EXPECT_GE(placed, 190U);
}

TEST(ChangePoints, AreNotMovedByADisturbedRunAndTellSlopesFromSteps) {
  const std::vector<Shift> step =
      shifts_on_two_cards([](std::size_t i) { return i == 48 ? 1.3 : step_at(50, 1.05)(i); }, 0, 1);
  ASSERT_EQ(step.size(), 1U);
  EXPECT_EQ(step[0].at, 50U);
  EXPECT_THAT(shifts_on_two_cards([](std::size_t i) { return i == 97 || i == 99 ? 1.3 : 1; }, 0, 1),
              testing::IsEmpty());
  const auto creep = testing::AllOf(testing::Field(&Shift::is_creep, true),
                                    testing::Field(&Shift::ratio, testing::DoubleNear(1.04, 0.01)));
  EXPECT_THAT(shifts_on_two_cards([](std::size_t i) { return std::pow(1.008, i / 17); }, 0, 1),
              testing::Contains(creep));
  EXPECT_THAT(shifts_on_two_cards([](std::size_t i) { return std::pow(1.008, i); }, 0, 1),
              testing::ElementsAre(testing::Field(&Shift::is_creep, true)));
}

TEST(ChangePoints, FindNothingInConstantTimesAndAnExactStepInEightRuns) {
  Series series;
  for (std::uint32_t i = 0; i < 8; ++i) series.points.push_back({i, 100});
  EXPECT_THAT(find_shifts(series, std::vector<PastSetup>(8)), testing::IsEmpty());
  for (std::size_t i = 4; i < 8; ++i) series.points[i].time_us = 104;
  const std::vector<Shift> shifts = find_shifts(series, std::vector<PastSetup>(8));
  ASSERT_EQ(shifts.size(), 1U);
  EXPECT_EQ(std::pair(shifts[0].good, shifts[0].bad), std::pair(3U, 4U));
}

// Turns a level into the time of the next run. A fresh copy starts a new series.
using Scatter = std::function<double(double level, std::mt19937&)>;

double normal(std::mt19937& random) {
  return std::normal_distribution<double>{}(random);
}
double uniform(std::mt19937& random) {
  return std::uniform_real_distribution<double>{}(random);
}

// A `share` of the runs is slower by `gap`. With probability `stay`, a run keeps the speed of the one before.
Scatter two_speeds(double share, double gap, double stay = 0) {
  return [=, is_first = true, is_slow = false](double level, std::mt19937& random) mutable {
    if (std::exchange(is_first, false) || uniform(random) >= stay) is_slow = uniform(random) < share;
    return level * (is_slow ? 1 + gap : 1) * std::exp(0.002 * normal(random));
  };
}

// Level 1 takes 64 ticks, and one more in a `share` of the runs.
Scatter ticks(double share) {
  return [=](double level, std::mt19937& random) {
    return std::floor(64 * level + share + uniform(random)) / 64;
  };
}

// AR(1) noise with a standard deviation of 1%.
Scatter wander(double coefficient) {
  return [=, is_first = true, state = 0.0](double level, std::mt19937& random) mutable {
    const double kept = std::exchange(is_first, false) ? 0 : coefficient;
    state = kept * state + std::sqrt(1 - kept * kept) * normal(random);
    return level * std::exp(0.01 * state);
  };
}

// Student's t, scaled by 0.5%.
Scatter heavy_tails(double degrees_of_freedom) {
  return [=](double level, std::mt19937& random) {
    const double deviations = std::student_t_distribution<double>{degrees_of_freedom}(random);
    return level * std::exp(0.005 * std::clamp(deviations, -200.0, 200.0));
  };
}

struct TrueStep {
  std::uint32_t at;
  double ratio;
};

struct SeriesSet {
  std::vector<Scatter> scatters;  // the series take these in turn
  unsigned series = 60;
  std::uint32_t runs = 300;
  std::uint32_t tolerance = 10;  // how many runs from its place a step may be put
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): each series needs its own copy of the state
std::vector<Shift> shifts_with(Scatter scatter, std::uint32_t runs, const std::vector<TrueStep>& steps,
                               unsigned seed) {
  std::mt19937 random{seed};
  Series series;
  double level = 1;
  for (std::uint32_t i = 0; i < runs; ++i) {
    if (const auto step = std::ranges::find(steps, i, &TrueStep::at); step != steps.end())
      level *= step->ratio;
    series.points.push_back({i, static_cast<float>(100 * scatter(level, random))});
  }
  return find_shifts(series, std::vector<PastSetup>(runs));
}

// The series in which just these steps are found, each with its size right to within half.
unsigned count_right(const SeriesSet& set, const std::vector<TrueStep>& steps) {
  const auto matches = [&](const Shift& shift, const TrueStep& step) {
    return !shift.is_creep && shift.at + set.tolerance >= step.at && shift.at <= step.at + set.tolerance &&
           std::abs(std::log(shift.ratio) / std::log(step.ratio) - 1) < 0.5;
  };
  unsigned right = 0;
  for (unsigned seed = 0; seed < set.series; ++seed) {
    const Scatter& scatter = set.scatters[seed % set.scatters.size()];
    if (std::ranges::equal(shifts_with(scatter, set.runs, steps, seed), steps, matches)) ++right;
  }
  return right;
}

// The series without a step in which something is found.
unsigned count_false(const SeriesSet& set) {
  return set.series - count_right(set, {});
}

TEST(ChangePoints, FindAStepSmallerThanTheGapBetweenTwoSpeeds) {
  const SeriesSet set{.scatters = {two_speeds(0.02, 0.12), two_speeds(0.1, 0.03), two_speeds(0.1, 1),
                                   two_speeds(0.3, 0.12), two_speeds(0.5, 0.03), two_speeds(0.5, 1)}};
  EXPECT_LE(count_false(set), 2U);
  EXPECT_GE(count_right(set, {{150, 1.025}}), 48U);
}

TEST(ChangePoints, FindAStepAmongSpeedsThatPersist) {
  const SeriesSet set{
      .scatters = {two_speeds(0.1, 0.12, 0.6), two_speeds(0.3, 0.12, 0.6), two_speeds(0.5, 0.12, 0.7)}};
  EXPECT_LE(count_false(set), 3U);
  EXPECT_GE(count_right(set, {{150, 1.2}}), 56U);
}

TEST(ChangePoints, FindAStepAmongTimerTicks) {
  const SeriesSet set{.scatters = {ticks(0.02), ticks(0.1), ticks(0.3), ticks(0.5)}};
  EXPECT_LE(count_false(set), 2U);
  EXPECT_GE(count_right(set, {{150, 1.03}}), 57U);
}

TEST(ChangePoints, FindAStepInWanderingNoise) {
  const SeriesSet set{.scatters = {wander(0.5), wander(0.8), wander(0.9), wander(0.95)}};
  EXPECT_LE(count_false(set), 3U);
  EXPECT_GE(count_right(set, {{150, 1.05}}), 53U);
}

TEST(ChangePoints, FindAStepAmongHeavyTails) {
  const SeriesSet set{.scatters = {heavy_tails(1.5), heavy_tails(2), heavy_tails(3)}};
  EXPECT_LE(count_false(set), 2U);
  EXPECT_GE(count_right(set, {{150, 1.02}}), 50U);
}

// Each has a standard deviation of about 1%.
std::vector<Scatter> every_kind() {
  return {two_speeds(0.3, 0.03), two_speeds(0.3, 0.03, 0.6), ticks(0.3), wander(0.8), heavy_tails(3)};
}

TEST(ChangePoints, DoNotHideOneAnother) {
  EXPECT_GE(count_right({.scatters = every_kind(), .tolerance = 3},
                        {{40, 1.1}, {80, 2}, {120, 0.9}, {140, 1.1}, {200, 0.5}, {250, 1.08}}),
            56U);
}

TEST(ChangePoints, FindAStepInTheLatestRuns) {
  const SeriesSet set{.scatters = every_kind(), .tolerance = 0};
  EXPECT_GE(count_right(set, {{298, 1.12}}), 56U);
  EXPECT_GE(count_right(set, {{295, 1.12}}), 56U);
}

// A few slow runs in a row cannot be told from a step here, so some false findings remain.
TEST(ChangePoints, FindAStepInShortSeries) {
  const SeriesSet ten{.scatters = every_kind(), .series = 200, .runs = 10, .tolerance = 1};
  EXPECT_LE(count_false(ten), 36U);
  EXPECT_GE(count_right(ten, {{5, 1.2}}), 180U);
  const SeriesSet thirty{.scatters = every_kind(), .series = 200, .runs = 30, .tolerance = 1};
  EXPECT_LE(count_false(thirty), 26U);
  EXPECT_GE(count_right(thirty, {{15, 1.2}}), 178U);
}

TEST(ChangePoints, FindAStepInLongSeries) {
  const SeriesSet set{.scatters = every_kind(), .series = 5, .runs = 10'000, .tolerance = 30};
  EXPECT_EQ(count_false(set), 0U);
  EXPECT_EQ(count_right(set, {{7000, 1.025}}), 5U);
}

}  // namespace
