// Bisection, on seeded simulations.
#include <cmath>
#include <random>

#include "gate/support.hpp"
#include "history/bisection.hpp"

namespace {

using namespace kg::gate;
using namespace support;
using Level = std::function<double(std::size_t)>;

Level slower_from(std::size_t place, double ratio) {
  return [=](std::size_t i) { return i >= place ? ratio : 1; };
}

// Each commit edits a file of its own. The second of `revert` also gives the first one's file its old text.
Bisection bisected(const Level& level, unsigned seed, double deviation = 0.02,
                   const std::set<std::size_t>& broken = {},
                   std::pair<std::size_t, std::size_t> revert = {}) {
  std::mt19937 random{seed};
  std::normal_distribution<double> noise{0, deviation};
  const auto measure = [&](std::size_t base, std::size_t candidate) -> std::optional<double> {
    const double of_the_base = noise(random);
    if (broken.contains(candidate)) return std::nullopt;
    return std::log(level(candidate) / level(base)) + noise(random) - of_the_base;
  };
  return bisect(64, measure, [&](std::size_t from, std::size_t to) {
    std::set<std::string> files;
    for (std::size_t commit = from + 1; commit <= to; ++commit) {
      const std::string file = std::to_string(commit == revert.second ? revert.first : commit);
      if (!files.insert(file).second) files.erase(file);
    }
    return files;
  });
}

TEST(Bisection, NamesTheCommitOrARangeThatHoldsIt) {
  unsigned named = 0;
  for (unsigned seed = 0; seed < 256; ++seed) {
    const std::size_t culprit = 1 + seed % 64;
    const Bisection found = bisected(slower_from(culprit, 1.05), seed);
    EXPECT_TRUE(found.good < culprit && culprit <= found.bad) << seed;
    if (found.result == Bisection::Result::culprit) ++named;
  }
  RecordProperty("named", static_cast<int>(named));
  EXPECT_GE(named, 244U);
}

TEST(Bisection, LooksPastAStepThatWasReverted) {
  const Bisection found =
      bisected([](std::size_t i) { return i >= 10 && i < 40 ? 1.1 : slower_from(55, 1.05)(i); }, 1, 0.001);
  EXPECT_EQ(std::pair(found.result, found.bad), std::pair(Bisection::Result::culprit, std::size_t{55}));
}

TEST(Bisection, NeverBlamesARevertedStepOfTheLossesOwnSize) {
  for (std::size_t culprit = 11; culprit <= 64; ++culprit) {
    for (std::size_t revert = 11; revert <= 64; ++revert) {
      if (revert == culprit) continue;
      const Level level = [&](std::size_t i) {
        return (i >= 10 && i < revert ? 1.05 : 1) * slower_from(culprit, 1.05)(i);
      };
      const Bisection found = bisected(level, 1, 0.001, {}, {10, revert});
      ASSERT_EQ(std::pair(found.result, found.bad), std::pair(Bisection::Result::culprit, culprit)) << revert;
    }
  }
  const Level level = [](std::size_t i) { return (i >= 10 && i < 40) || i >= 55 ? 1.05 : 1; };
  EXPECT_EQ(bisected(level, 1, 0.001, {40, 41}, {10, 40}).bad, 55U);
}

TEST(Bisection, SaysWhenThereIsNoLossOrNoOneCulprit) {
  EXPECT_EQ(bisected(slower_from(9, 1), 1).result, Bisection::Result::no_slowdown);
  const Bisection spread =
      bisected([](std::size_t i) { return std::pow(1.01, std::clamp<std::size_t>(i, 20, 25)); }, 1, 0.001);
  EXPECT_EQ(std::tuple(spread.result, spread.good, spread.bad),
            std::tuple(Bisection::Result::spread, 20U, 25U));
  const Bisection hidden = bisected(slower_from(32, 1.05), 1, 0.001, {31, 32, 48});
  EXPECT_EQ(std::tuple(hidden.result, hidden.good, hidden.bad),
            std::tuple(Bisection::Result::among_broken, 30U, 33U));
}

}  // namespace
