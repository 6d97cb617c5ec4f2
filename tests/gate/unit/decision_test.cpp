#include "judge/decision.hpp"

#include <random>

#include <cmath>
#include "baselines/calibration.hpp"
#include "gate/support.hpp"
#include "model/statistics.hpp"

namespace {

using namespace kg::gate;
using namespace support;

const Measured kSteady{.runs_us = {99.6, 99.8, 100, 100.2, 100.4}};

Status status_of(const Measured& baseline, std::vector<double> runs_us, const Limits& limits = {}) {
  return decide(baseline, {.runs_us = std::move(runs_us)}, limits, {.suite_size = 20}).status;
}

// The example in docs/verdicts.md.
TEST(Decision, CanBeCheckedByHand) {
  const Decision decision = decide(kSteady, {.runs_us = {104}}, {}, {.suite_size = 20});
  EXPECT_DOUBLE_EQ(decision.allowance_us, 2.5);
  EXPECT_NEAR(decision.margin_us, 5.598 * 0.3162 * 1.0954, 0.001);
  EXPECT_EQ(decision.status, Status::slower);
}

TEST(Decision, HoldsLargeRatiosToTheSameRiskAsSmallOnes) {
  // 40 pairs at +10% in logarithms. In a suite of 20, the last look fails from t = 4.10.
  const auto status_at = [](double t) {
    std::vector<double> changed(40);
    for (std::size_t i = 0; i < changed.size(); ++i)
      changed[i] = 100 * std::exp(0.1 + (i % 2 == 0 ? 1 : -1) * 0.1 * std::sqrt(39.0) / t);
    return decide_paired(std::vector(40, 100.0), changed, {.must_see = 0.5},
                         {.suite_size = 20, .budget = {.runs = 40}})
        .status;
  };
  EXPECT_EQ(status_at(4.0), Status::ok);
  EXPECT_EQ(status_at(4.2), Status::slower);
}

TEST(Decision, HasFourOutcomes) {
  EXPECT_EQ(status_of(kSteady, {102.4}), Status::ok);
  EXPECT_EQ(status_of(kSteady, {102.6}), Status::slower);
  EXPECT_EQ(status_of(kSteady, {97.4}), Status::faster);
  EXPECT_EQ(status_of({.runs_us = {98, 99, 100, 101, 102}}, {106}), Status::undecided);
  EXPECT_EQ(status_of(kSteady, {104}, {.tolerance = 0.05}), Status::ok);
}

TEST(Decision, TheFloorCoversMicrosecondKernelsButHidesNoDoubling) {
  EXPECT_EQ(status_of({.runs_us = {3.7}}, {4.1}), Status::ok);
  EXPECT_EQ(status_of({.runs_us = {3.7}}, {4.3}), Status::slower);
  EXPECT_EQ(status_of({.runs_us = {0.4}}, {0.8}), Status::slower);
  EXPECT_EQ(status_of({.runs_us = {0.01}}, {0.011}), Status::slower);
  EXPECT_EQ(status_of({.runs_us = {3.7}}, {4.1}, {.floor_us = 0}), Status::slower);
}

TEST(Decision, NoiseNeverBuysAPass) {
  EXPECT_EQ(status_of({.runs_us = {80, 90, 100, 110, 120}}, {100}), Status::undecided);
  EXPECT_EQ(status_of({.runs_us = {80, 90, 100, 110, 120}}, {400}), Status::slower);
  EXPECT_EQ(status_of(kSteady, {100, 100, 130}), Status::undecided);
  EXPECT_EQ(decide(kSteady, {.runs_us = {100}, .error_us = 10}, {}, {}).status, Status::undecided);
}

TEST(Decision, OneOddProcessDecidesNothing) {
  EXPECT_EQ(status_of(kSteady, {130, 100, 100.1, 99.9, 100}), Status::ok);
  EXPECT_EQ(status_of(kSteady, {105, 105.1, 100, 104.9, 105}), Status::slower);
  EXPECT_EQ(status_of({.runs_us = {99.8, 100, 100.1, 100.2, 150}}, {105}), Status::slower);
}

TEST(Decision, PairsCancelWhatBothBuildsMeet) {
  const std::vector<double> base{100, 110, 95, 120, 105};
  const Limits tight{.paired_tolerance = 0.005};
  EXPECT_EQ(decide_paired(base, {101, 111.2, 95.9, 121.2, 106}, tight, {}).status, Status::slower);
  EXPECT_EQ(decide_paired(base, {100.1, 109.9, 95, 120.1, 105}, tight, {}).status, Status::ok);
  EXPECT_TRUE(decide_paired(base, {106, 108, 97, 126, 103}, tight, {.budget = {.runs = 40}}).open);
}

Measured draw(std::mt19937& random, double time, double deviation, int count) {
  std::normal_distribution<double> noise{1, deviation};
  Measured measured;
  for (int i = 0; i < count; ++i) measured.runs_us.push_back(time * noise(random));
  return measured;
}

TEST(DecisionProperties, SlowerNeverImprovesTheVerdictAndOrderDoesNotMatter) {
  std::mt19937 random{2};
  for (int trial = 0; trial < 500; ++trial) {
    const Measured baseline = draw(random, 200, 0.0001 * trial, 1 + trial % 7);
    Measured now = draw(random, 190, 0.0001 * trial, 1 + trial % 5);
    Effect worst = Effect::pass;
    for (int step = 0; step < 30; ++step) {
      const Status status = decide(baseline, now, {}, {.suite_size = 50}).status;
      ASSERT_LE(effect_of(status), worst) << "trial " << trial;
      worst = effect_of(status);
      std::ranges::shuffle(now.runs_us, random);
      ASSERT_EQ(decide(baseline, now, {}, {.suite_size = 50}).status, status);
      for (double& time : now.runs_us) time += 2;
    }
  }
}

TEST(DecisionProperties, ANoisySuiteRarelyFailsByChance) {
  std::mt19937 random{3};
  int failed_suites = 0;
  int caught = 0;
  for (int suite = 0; suite < 200; ++suite) {
    bool failed = false;
    for (int benchmark = 0; benchmark < 50; ++benchmark) {
      failed =
          decide(draw(random, 200, 0.01, 5), draw(random, 200, 0.01, 5), {}, {.suite_size = 50}).status ==
              Status::slower ||
          failed;
    }
    failed_suites += failed ? 1 : 0;
    caught += decide(draw(random, 200, 0.01, 5), draw(random, 220, 0.01, 5), {}, {.suite_size = 50}).status ==
                      Status::slower
                  ? 1
                  : 0;
  }
  EXPECT_LE(failed_suites, 10);
  EXPECT_GE(caught, 198);
}

std::vector<kg::gate::Run> recordings(const std::string& card, const std::string& prefix) {
  std::vector<kg::gate::Run> runs;
  for (const auto& entry : fs::directory_iterator{data_path("recordings/h100-card-" + card)}) {
    if (entry.path().filename().string().starts_with(prefix)) runs.push_back(read_run(entry.path()));
  }
  std::ranges::sort(runs, {}, &kg::gate::Run::file);
  return runs;
}

void expect_both_columns_won(const Baseline& baseline, const std::string& card) {
  for (const auto& run : recordings(card, "same")) {
    EXPECT_EQ(judged(baseline, {run}).effect(), Effect::pass) << run.file;
  }
  int large = 0;
  for (const auto& run : recordings(card, "plus")) {
    for (const Row& row : judged(baseline, {run}).benchmarks) {
      if (row.baseline_us < 40) continue;
      ++large;
      EXPECT_EQ(row.status, Status::slower) << run.file << ' ' << row.name;
    }
  }
  EXPECT_EQ(large, 6 * 7);
}

TEST(Recordings, NoFalseAlarmAndEverySlowdownCaught) {
  for (const char* recorded_on : {"a", "b"}) {
    const auto same = recordings(recorded_on, "same");
    const Baseline baseline = record({same.begin(), same.begin() + 5}, std::nullopt, "", "");
    for (const char* card : {"a", "b"}) expect_both_columns_won(baseline, card);
  }
}

TEST(Calibration, ProposesAToleranceOnlyForWhatIsNoisy) {
  std::vector<kg::gate::Run> runs;
  for (const double time : {100., 100.1, 99.9, 100., 100.1, 104., 96., 103.5}) {
    runs.push_back(run_of({{"noisy", time}, {"steady", 50}}));
  }
  const Calibration found = calibrate(runs, {}, {});
  EXPECT_EQ(found.trials, 24U);
  EXPECT_GT(found.red_trials.size(), 0U);
  EXPECT_GT(found.benchmarks.at(0).tolerance, 0.04);
  EXPECT_FALSE(found.benchmarks.at(1).needs_wider_tolerance);
  EXPECT_EQ(found.benchmarks.at(1).false_alarms, 0U);
  runs.resize(5);
  EXPECT_THAT([&] { calibrate(runs, {}, {}); }, refuses_with("at least 6 runs"));
}

}  // namespace
