// Change points, on seeded simulations.
#include <cmath>
#include <random>

#include "gate/support.hpp"
#include "stats/change_points.hpp"

namespace {

using namespace kg::gate;
using namespace support;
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

}  // namespace
