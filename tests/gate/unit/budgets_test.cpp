// Counts and counters against the policy's budgets.
#include <fmt/format.h>

#include "baselines/review.hpp"
#include "baselines/update.hpp"
#include "gate/support.hpp"
#include "judge/next.hpp"
#include "report/report.hpp"

namespace {

using namespace kg::gate;
using namespace support;

std::string budget_of(const std::string& demand, const std::string& more = "") {
  return fmt::format(R"({{"budgets": [{{"match": "a*", {}}}] {}}})", demand, more);
}

// A process for each value.
std::vector<kg::gate::Run> runs_with(const std::string& counter, const std::vector<double>& values) {
  std::vector<kg::gate::Run> runs;
  for (const double value : values) {
    runs.push_back(run_of({{"a", 100}}));
    runs.back().benchmarks["a"].counters[counter] = value;
  }
  return runs;
}

Baseline baseline_with(const std::string& counter, double value) {
  return parse_baseline(
      format_baseline(record(runs_with(counter, std::vector(5, value)), std::nullopt, "", "")), "");
}

Effect effect_with(const std::string& demand, const std::string& counter, double before,
                   const std::vector<double>& now) {
  return judged(baseline_with(counter, before), runs_with(counter, now),
                budget_of(fmt::format(R"("counter": "{}", {})", counter, demand)))
      .effect();
}

TEST(Budgets, HoldACountExactlyInOneRun) {
  EXPECT_EQ(effect_with(R"("at_most": 3)", "launches", 0, {3}), Effect::pass);
  EXPECT_EQ(effect_with(R"("at_most": 3)", "launches", 9, {4}), Effect::fail);
  EXPECT_EQ(effect_with(R"("at_most": 0)", "waits", 0, {0, 0, 1, 0}), Effect::undecided);
  EXPECT_EQ(effect_with(R"("at_most": 0)", "waits", 0, {0, 0, 0, 0, 0, 0, 500}), Effect::undecided);

  EXPECT_EQ(effect_with(R"("at_least": -2)", "score", 0, {-3}), Effect::fail);
  EXPECT_EQ(effect_with(R"("at_most": "64 MiB")", "peak_device_bytes", 0, {67108864}), Effect::pass);
  EXPECT_EQ(effect_with(R"("at_most": "64MB")", "peak_device_bytes", 0, {67108864}), Effect::fail);
  EXPECT_EQ(effect_with(R"("better": "lower")", "bytes_to_host", 67108864, {67108865}), Effect::fail);
  EXPECT_EQ(effect_with(R"("better": "lower")", "waits", 1.0 / 3, {1.0 / 3}), Effect::pass);
  EXPECT_EQ(effect_with(R"("better": "lower", "tolerance": "10%")", "own_bytes", 100, {110}), Effect::pass);
  EXPECT_EQ(effect_with(R"("better": "higher")", "hits", 100, {101}), Effect::pass);
  EXPECT_EQ(effect_with(R"("better": "higher")", "hits", 100, {99}), Effect::fail);
}

TEST(Budgets, HoldTheWorstPassToALimit) {
  std::vector<kg::gate::Run> runs = runs_with("launches", {2.5});
  runs[0].benchmarks["a"].counters["most_launches"] = 4;
  EXPECT_THAT(
      text_of(judged(baseline_of({{"a", 100}}), runs, budget_of(R"("counter": "launches", "at_most": 3)"))),
      HasSubstr("4, at most 3  broken"));
}

TEST(Budgets, HoldACountThatVariesToTheWorstOfItsReference) {
  const Baseline varying = record(runs_with("waits", {2, 2, 2, 2, 3}), std::nullopt, "", "");
  const auto effect = [&](const std::vector<double>& now) {
    return judged(varying, runs_with("waits", now), budget_of(R"("counter": "waits", "better": "lower")"))
        .effect();
  };
  EXPECT_EQ(effect({3}), Effect::pass);
  EXPECT_EQ(effect({4, 4, 4}), Effect::fail);
  EXPECT_THAT(next({.baseline = varying, .alone = {runs_with("waits", {4})}},
                   policy_of(budget_of(R"("counter": "waits", "better": "lower")")))
                  .to_recount,
              testing::ElementsAre("a"));
}

TEST(Budgets, SayWhatNothingHolds) {
  const Policy policy = policy_of(budget_of(R"("counter": "waits", "at_most": 0)"));
  EXPECT_THAT(
      text_of(plan_update(std::nullopt, runs_with("waits", std::vector(5, 1.0)), policy, {}, {}).verdict),
      HasSubstr("the limit on a: waits is not met"));
  EXPECT_THAT(text_of(judged(baseline_of({{"a", 100}}), runs_with("waits", {0}),
                             R"({"benchmarks": [{"match": "a", "gate": "budgets"}]})")),
              HasSubstr("left to budgets, but none matches it"));
}

TEST(Budgets, GiveAMeasuredCounterTheBenefitOfItsNoise) {
  const std::string higher = R"("better": "higher")";
  EXPECT_EQ(effect_with(higher, "rate", 100.5, {99.1}), Effect::pass);
  EXPECT_EQ(effect_with(higher, "rate", 100.5, {90.1, 90.3, 89.9}), Effect::fail);
  EXPECT_EQ(effect_with(higher, "rate", 100.5, {85.1, 104.3, 95.9}), Effect::undecided);
  EXPECT_THAT(next({.baseline = baseline_with("rate", 100.5), .alone = {runs_with("rate", {90.1})}},
                   policy_of(budget_of(R"("counter": "rate", "better": "higher")")))
                  .to_recount,
              testing::ElementsAre("a"));
}

TEST(Budgets, HaveNoVerdictWithoutTheirCounter) {
  const std::string policy = budget_of(R"("counter": "wiats", "better": "lower")");
  const Verdict typo = judged(baseline_with("waits", 0), runs_with("waits", {0}), policy);
  EXPECT_EQ(typo.effect(), Effect::undecided);
  EXPECT_THAT(
      text_of(typo),
      HasSubstr("does not report a number for wiats in every process; its other counters are: waits"));
  const Verdict unrecorded = judged(baseline_of({{"a", 100}}), runs_with("wiats", {0}), policy);
  EXPECT_EQ(next_step_of(unrecorded), "Record what the budgets ask for: RECORD");
  const UpdatePlan plan =
      plan_update(baseline_of({{"a", 100}}), runs_with("wiats", {2, 2, 2, 2, 2}), policy_of(policy), {}, {});
  EXPECT_EQ(plan.verdict.effect(), Effect::pass);
  EXPECT_EQ(plan.baseline.benchmarks.at("a").measured.counter("wiats"), 2);
}

TEST(Budgets, HoldOnACardTooNoisyToTime) {
  std::vector<kg::gate::Run> before = runs_with("waits", std::vector(10, 0.0));
  std::vector<kg::gate::Run> after = before;
  after[0].benchmarks["a"].runs_us = {300};
  const auto effect = [&](const std::string& gate) {
    const std::string policy =
        budget_of(R"("counter": "waits", "at_most": 0)",
                  fmt::format(R"(, "benchmarks": [{{"match": "*", "gate": "{}"}}])", gate));
    return verdict_on({.question = Question::build, .with_base = {after, before}}, policy).effect();
  };
  EXPECT_EQ(effect("ratio"), Effect::undecided);
  EXPECT_EQ(effect("budgets"), Effect::pass);
  for (kg::gate::Run& run : after) run.benchmarks["a"].counters["waits"] = 1;
  EXPECT_EQ(effect("time"), Effect::fail);
}

TEST(Budgets, AreWaivedByTheirOwnNameOnly) {
  const auto effect = [](const std::string& match) {
    const std::string policy = budget_of(
        R"("counter": "waits", "at_most": 0)",
        fmt::format(R"(, "waivers": [{{"match": "{}", "reason": "r", "expires": "2999-01-01"}}])", match));
    EXPECT_THAT(policy_of(policy).unmatched({"a"}), testing::IsEmpty());
    return judged(baseline_of({{"a", 100}}), runs_with("waits", {1}), policy).effect();
  };
  EXPECT_EQ(effect("a"), Effect::fail);
  EXPECT_EQ(effect("a: waits"), Effect::pass);
}

TEST(Budgets, DoNotCreepThroughUpdates) {
  const Policy policy =
      policy_of(budget_of(R"("counter": "own_bytes", "better": "lower", "tolerance": "5%")"));
  const auto recorded = [&](double now) {
    return plan_update(baseline_with("own_bytes", 100), runs_with("own_bytes", std::vector(5, now)), policy,
                       {}, {})
        .baseline.benchmarks.at("a")
        .measured.counter("own_bytes");
  };
  EXPECT_EQ(recorded(104), 100);
  EXPECT_EQ(recorded(90), 90);
}

TEST(Budgets, NeedAReasonToBeLoosened) {
  const auto reviewed = [](const std::string& before, const std::string& after) {
    return text_of(review({.policy = policy_of(budget_of(before))}, {.policy = policy_of(after)}));
  };
  const std::string limit = R"("counter": "waits", "at_most": 1)";
  EXPECT_THAT(reviewed(limit, "{}"), HasSubstr("its budget for waits of at most 1 is removed. No reason"));
  EXPECT_THAT(reviewed(limit, budget_of(limit + R"(, "gpus": ["t4"])")), HasSubstr("is removed. No reason"));
  EXPECT_THAT(reviewed(limit, budget_of(limit + R"(}, {"match": "ab", "counter": "waits", "at_most": 2)")),
              HasSubstr("ab: its budget for waits of at most 1 goes to 2"));
  EXPECT_THAT(reviewed(limit, budget_of(R"("counter": "waits", "at_most": 0)")), HasSubstr("PASS"));
  const Policy policy = policy_of(budget_of(R"("counter": "waits", "better": "lower")"));
  const Baseline old = baseline_with("waits", 0);
  EXPECT_THAT(text_of(review({.policy = policy, .baselines = {{"h100/p.json", old}}},
                             {.policy = policy,
                              .baselines = {{"h100/p.json", record(runs_with("waits", std::vector(5, 1.0)),
                                                                   old, "", "logs")}}})),
              HasSubstr("from 0 to 1. Reason: logs"));
  const std::string relative = R"("counter": "waits", "better": "lower")";
  EXPECT_THAT(reviewed(relative, budget_of(relative + R"(, "tolerance": "1%")")),
              HasSubstr("may tolerate more"));
  EXPECT_THAT(
      reviewed(relative, budget_of(relative, R"(, "benchmarks": [{"match": "a", "gate": "budgets"}])")),
      HasSubstr("no longer gated"));
}

TEST(Budgets, RefuseWhatIsUnclear) {
  for (const auto& [demand, words] :
       std::map<std::string, std::string>{{"", R"(policy.json:1: "counter" needs "at_most")"},
                                          {R"(, "at_most": "64KB")", "KiB"},
                                          {R"(, "at_most": 1, "at_least": 2)", "is above"},
                                          {R"(, "at_most": 1, "tolerance": "5%")", R"(goes with "better")"},
                                          {R"(, "better": "less")", R"("lower" or "higher")"}}) {
    EXPECT_THAT([text = budget_of(R"("counter": "waits")" + demand)] { policy_of(text); },
                refuses_with(words));
  }
  const Policy for_one_card = policy_of(budget_of(R"("counter": "waits", "at_most": 0, "gpus": ["t4"])"));
  EXPECT_THAT(for_one_card.unmatched({"b"}, "t4"), testing::SizeIs(1));
  EXPECT_THAT(for_one_card.unmatched({"b"}, "l4"), testing::IsEmpty());
  EXPECT_THAT(policy_of(budget_of(R"("counter": "waits", "at_most": 0)")).unmatched({"b"}),
              testing::SizeIs(1));
}

TEST(Budgets, ReadAStoredTrace) {
  const kg::gate::Run run = read_run(data_path("formats/trace-1.json"));
  const auto effect = [&](const std::string& limit) {
    return judged(record({run}, std::nullopt, "", ""), {run},
                  R"({"budgets": [{"match": "step", "counter": "peak_device_bytes", "at_most": )" + limit +
                      "}]}")
        .effect();
  };
  EXPECT_EQ(effect("64000000"), Effect::pass);
  EXPECT_EQ(effect("63999999"), Effect::fail);
}

TEST(Budgets, ShowInEveryReport) {
  const std::string stored = read_file(data_path("formats/verdict-2.json"));
  const Verdict verdict = parse_verdict(stored, "verdict-2.json");
  EXPECT_EQ(verdict.effect(), Effect::fail);
  EXPECT_EQ(text_of(parse_verdict(format_verdict(verdict), "")), text_of(verdict));
  for (const auto report : {text_of, report::markdown, report::junit, report::html, report::annotations})
    EXPECT_THAT(report(verdict), AllOf(HasSubstr("1, at most 0"), HasSubstr("1 more wait")));
}

}  // namespace
