// Slow calls that the median hides.
#include <fmt/format.h>
#include "baselines/update.hpp"
#include "gate/support.hpp"

namespace {

using namespace kg::gate;
using namespace support;
using Runs = std::vector<kg::gate::Run>;

// One result file for each tail.
Runs runs_with(const std::vector<double>& tails, double median_us = 100) {
  Runs runs;
  for (const double tail : tails) {
    runs.push_back(parse_run(fmt::format(
                                 R"({{"context": {{"gpu_name": "NVIDIA H100 80GB HBM3"}},
                 "benchmarks": [{{"name": "a", "real_time": {}, "time_unit": "us", "mean_over_median": {}}}]}})",
                                 median_us, tail),
                             ""));
  }
  return runs;
}

Runs ten_with(double tail, double median_us = 100) {
  return runs_with(std::vector<double>(10, tail), median_us);
}

const Baseline kSteadyTail = record(ten_with(1.01), std::nullopt, "", "");

TEST(Tail, FailsAgainstABaselineAndAgainstABase) {
  const Verdict stored = judged(kSteadyTail, ten_with(1.9));
  EXPECT_EQ(stored.effect(), Effect::fail);
  EXPECT_THAT(text_of(stored), HasSubstr("the mean is 1.90 times the median and was 1.01"));
  const auto paired = [](double tail) {
    return verdict_on({.question = Question::build, .with_base = {ten_with(tail), ten_with(1.01)}}).effect();
  };
  EXPECT_EQ(paired(1.9), Effect::fail);
  EXPECT_EQ(paired(1.2), Effect::pass);
}

TEST(Tail, NeedNotShowInEveryProcessButInMoreThanOne) {
  EXPECT_EQ(judged(kSteadyTail, runs_with({3, 2, 1.02, 2, 2})).effect(), Effect::fail);
  EXPECT_EQ(judged(kSteadyTail, runs_with({1.01, 1.02, 3, 1.01, 1})).effect(), Effect::pass);
  EXPECT_EQ(judged(kSteadyTail, runs_with({3})).effect(), Effect::undecided);
}

TEST(Tail, IsOnlyNotedWhereTheMeanIsNoWorseOrTheReferenceHasNone) {
  for (const Verdict& verdict :
       {judged(kSteadyTail, ten_with(1.9, 50)), judged(baseline_of({{"a", 100}}), ten_with(1.9))}) {
    EXPECT_EQ(verdict.effect(), Effect::pass);
    EXPECT_THAT(text_of(verdict), HasSubstr("some calls are far slower than the median"));
  }
}

TEST(Tail, IsAcceptedByAnUpdateWithAReason) {
  EXPECT_EQ(plan_update(kSteadyTail, ten_with(1.9), {}, {}, {}).verdict.effect(), Effect::fail);
  const UpdatePlan plan =
      plan_update(kSteadyTail, ten_with(1.9), {}, {}, {.reason = "it rebuilds its table"});
  EXPECT_EQ(plan.verdict.effect(), Effect::pass);
  EXPECT_EQ(judged(plan.baseline, ten_with(1.9)).effect(), Effect::pass);
  const UpdatePlan first = plan_update(baseline_of({{"a", 100}}), ten_with(1.01), {}, {}, {});
  EXPECT_EQ(judged(first.baseline, ten_with(1.9)).effect(), Effect::fail);
}

}  // namespace
