// Updating baselines, and reviewing such changes.
#include "baselines/review.hpp"
#include "baselines/update.hpp"
#include "formats/baseline_folder.hpp"
#include "gate/support.hpp"
#include "judge/resources.hpp"

namespace {

using namespace kg::gate;
using namespace support;

const Baseline kOld = baseline_of({{"a", 100}, {"b", 200}});
const Environment kNewDriver{
    {"gpu_name", "NVIDIA H100 80GB HBM3"}, {"driver_version", "590"}, {"toolkit_version", "13.0"}};

UpdatePlan updated(const Baseline& old, const Times& times, const UpdateRequest& request = {},
                   const Environment& environment = kH100) {
  return plan_update(old, five_runs_of(times, environment), {}, {.today = "2030-02-01"}, request);
}

Verdict review(const Folder& before, const Folder& after) {
  return kg::gate::review(parse_folder(before, ""), parse_folder(after, ""));
}

Verdict reviewed(const Baseline& before, const Baseline& after) {
  return review({{"h100/p.json", format_baseline(before)}}, {{"h100/p.json", format_baseline(after)}});
}

Verdict reviewed_policy(const std::string& before, const std::string& after) {
  const std::string baseline = format_baseline(kOld);
  return review({{"h100/p.json", baseline}, {"policy.json", before}},
                {{"h100/p.json", baseline}, {"policy.json", after}});
}

TEST(Update, KeepsWhatDidNotMove) {
  EXPECT_FALSE(updated(kOld, {{"a", 101}, {"b", 199}}).changed);
  const UpdatePlan plan = updated(kOld, {{"a", 101}, {"b", 150}, {"c", 7}}, {}, kNewDriver);
  EXPECT_EQ(plan.verdict.effect(), Effect::pass);
  EXPECT_EQ(plan.baseline.environment.at("driver_version"), "590");
  EXPECT_EQ(plan.baseline.benchmarks.at("a").measured.runs_us, kOld.benchmarks.at("a").measured.runs_us);
  EXPECT_EQ(plan.baseline.benchmarks.at("b").best_us, 150);
  EXPECT_EQ(plan.baseline.history.back().times_us, (Times{{"b", 150}, {"c", 7}}));
  EXPECT_EQ(reviewed(kOld, plan.baseline).effect(), Effect::pass);
}

TEST(Update, KeepsTheGainOfAChangedKernelThatOnlyPairsWouldSee) {
  const Policy policy = policy_of(R"({"tolerance": "6%", "paired_tolerance": "1%"})");
  const auto runs_with = [](double time, const std::string& code) {
    std::vector<kg::gate::Run> runs(5, run_of({{"a", time}}));
    for (kg::gate::Run& run : runs) run.benchmarks["a"].kernels = {{.name = "k", .code = code}};
    return runs;
  };
  const Baseline old = plan_update(std::nullopt, runs_with(100, "old"), policy, {}, {}).baseline;
  const auto recorded = [&](double time, const std::string& code) {
    return plan_update(old, runs_with(time, code), policy, {}, {})
        .baseline.benchmarks.at("a")
        .measured.runs_us.front();
  };
  EXPECT_EQ(recorded(96, "tuned"), 96);
  EXPECT_EQ(recorded(99.5, "tuned"), 100);
  EXPECT_EQ(recorded(96, "old"), 100);
}

TEST(Update, ReplacesABlurredBaselineAndRefusesABlindOne) {
  Baseline noisy = kOld;
  noisy.benchmarks["a"].measured.runs_us = {96, 98, 100, 102, 104};
  EXPECT_EQ(updated(noisy, {{"a", 100}, {"b", 200}}).baseline.benchmarks, kOld.benchmarks);
  std::vector<kg::gate::Run> runs;
  for (const double time : {80, 90, 100, 110, 120}) runs.push_back(run_of({{"a", time}}));
  EXPECT_THAT(text_of(plan_update(std::nullopt, runs, {}, {}, {}).verdict),
              AllOf(HasSubstr("NO VERDICT"), HasSubstr("spread so far")));
}

TEST(Update, NeedsAReasonForASlowdownOrARemoval) {
  for (const Times& times : {Times{{"a", 105}, {"b", 200}}, Times{{"b", 200}}}) {
    const UpdatePlan silent = updated(kOld, times);
    EXPECT_THAT(text_of(silent.verdict), AllOf(HasSubstr("FAIL"), HasSubstr("--reason")));
    EXPECT_THAT(text_of(reviewed(kOld, silent.baseline)),
                AllOf(HasSubstr("FAIL"), HasSubstr("No reason is recorded")));
    const UpdatePlan explained = updated(kOld, times, {.reason = "bounds checks"});
    EXPECT_EQ(explained.verdict.effect(), Effect::pass);
    EXPECT_THAT(text_of(reviewed(kOld, explained.baseline)),
                AllOf(HasSubstr("PASS"), HasSubstr("Reason: bounds checks")));
  }
}

TEST(Update, SmallStepsAddUpUntilTheDriftIsAccepted) {
  Baseline baseline = kOld;
  for (const double time : {104.0, 108.2}) {
    const UpdatePlan plan = updated(baseline, {{"a", time}, {"b", 200}}, {.reason = "a step"});
    ASSERT_EQ(plan.verdict.effect(), Effect::pass);
    baseline = plan.baseline;
  }
  EXPECT_EQ(baseline.benchmarks.at("a").best_us, 100);
  EXPECT_THAT(text_of(updated(baseline, {{"a", 112.5}, {"b", 200}}, {.reason = "a step"}).verdict),
              AllOf(HasSubstr("FAIL"), HasSubstr("--accept-drift")));
  const UpdatePlan accepted =
      updated(baseline, {{"a", 112.5}, {"b", 200}}, {.reason = "worth it", .accept_drift = true});
  EXPECT_EQ(accepted.verdict.effect(), Effect::pass);
  EXPECT_EQ(accepted.baseline.benchmarks.at("a").best_us, 112.5);
  EXPECT_EQ(row_named(judged(accepted.baseline, {run_of({{"a", 112.5}})}), "a").history.size(), 4U);
}

TEST(Update, OfSomeBenchmarksLeavesTheOthersUnderTheirOldDriver) {
  const Conditions only_a{.selected = [](const std::string& name) { return name == "a"; }};
  const Baseline mixed = parse_baseline(
      format_baseline(plan_update(kOld, five_runs_of({{"a", 90}}, kNewDriver), {}, only_a, {}).baseline),
      "b");
  EXPECT_EQ(judged(mixed, {run_of({{"a", 90}, {"b", 230}}, kNewDriver)}).effect(), Effect::undecided);
  EXPECT_EQ(judged(mixed, {run_of({{"a", 99}, {"b", 200}}, kNewDriver)}).effect(), Effect::fail);
}

TEST(Update, ProposesANewThresholdForABrokenRule) {
  const Policy policy = policy_of(
      R"({"rules": [{"name": "r", "benchmark": "a", "against": "b", "at_least": 1.9, "gpus": ["h100"]}]})");
  const UpdatePlan plan = plan_update(kOld, five_runs_of({{"a", 100}, {"b", 160}}), policy, {}, {});
  EXPECT_THAT(text_of(plan.verdict),
              AllOf(HasSubstr("PASS"),
                    HasSubstr(R"(no longer holds, at 1.600. If that is expected, set "at_least" to 1.56)")));
}

TEST(Review, SeesEveryWayToLoosenABaseline) {
  Baseline wider = kOld;
  wider.benchmarks["a"].measured.runs_us = {94, 97, 100, 103, 106};
  Baseline reset = kOld;
  reset.benchmarks["a"].best_us = 120;
  const Baseline explained_once =
      updated(kOld, {{"a", 104}, {"b", 200}}, {.reason = "an old reason"}).baseline;
  Baseline edited_later = explained_once;
  edited_later.benchmarks["a"].measured.runs_us = {108};
  EXPECT_EQ(reviewed(kOld, wider).effect(), Effect::fail);
  EXPECT_EQ(reviewed(kOld, reset).effect(), Effect::fail);
  EXPECT_EQ(reviewed(explained_once, edited_later).effect(), Effect::fail);

  const Folder usual{{"h100/p.json", format_baseline(kOld)}};
  Folder with_variant = usual;
  with_variant["h100/driver-590/p.json"] = format_baseline(baseline_of({{"a", 150}, {"b", 200}}));
  EXPECT_EQ(review(usual, with_variant).effect(), Effect::fail);
  EXPECT_EQ(review(usual, {}).effect(), Effect::fail);
  EXPECT_EQ(review({}, usual).effect(), Effect::pass);
  EXPECT_EQ(review(with_variant, usual).effect(), Effect::pass);
}

TEST(Review, SeesEveryWayToLoosenAPolicy) {
  for (const std::string item :
       {R"("tolerance": "9%")", R"("floor": "9us")", R"("drift_limit": "50%")", R"("gate": "ratio")",
        R"("may_skip": true)", R"("paired_tolerance": "9%")", R"("must_see": "50%")"}) {
    const std::string loosened = R"({"benchmarks": [{"match": "a", )" + item + "}]";
    const std::string reason = R"(, "reasons": [{"match": "a", "reason": "a noisy host"}]})";
    EXPECT_EQ(reviewed_policy("{}", loosened + "}").effect(), Effect::fail) << item;
    EXPECT_EQ(reviewed_policy("{}", loosened + reason).effect(), Effect::pass) << item;
    EXPECT_EQ(reviewed_policy(R"({"format": 1)" + reason, loosened + reason).effect(), Effect::fail) << item;
    EXPECT_TRUE(reviewed_policy(loosened + "}", "{}").findings.empty()) << item;
  }
  const auto rule = [](const std::string& rest) {
    return R"({"rules": [{"name": "r", "benchmark": "a", "against": "b", )" + rest + "}]}";
  };
  const std::string strict = rule(R"("at_least": 1.9, "gpus": ["h100", "t4"])");
  for (const std::string& weaker : {rule(R"("at_least": 1.5, "gpus": ["h100", "t4"])"),
                                    rule(R"("at_least": 1.9, "gpus": ["h100"])"), std::string{"{}"}}) {
    EXPECT_EQ(reviewed_policy(strict, weaker).effect(), Effect::fail) << weaker;
  }
  EXPECT_THAT(text_of(reviewed_policy(
                  "{}", R"({"waivers": [{"match": "a", "reason": "soon", "expires": "2030-03-01"}]})")),
              testing::StartsWith("note: a: waived until 2030-03-01. Reason: soon"));
}

TEST(Review, AReasonAcceptsOnlyTheTimeThatCameWithIt) {
  const Baseline same = record(five_runs_of({{"a", 100}, {"b", 200}}), kOld, "2030-01-02", "nothing moved");
  EXPECT_EQ(reviewed(kOld, record(five_runs_of({{"a", 108}, {"b", 200}}), same, "2030-01-02", "")).effect(),
            Effect::fail);

  const Baseline once_slow = record(five_runs_of({{"a", 100}}), baseline_of({{"a", 108}}), "2030-01-02", "");
  Baseline reworded = once_slow;
  reworded.benchmarks = baseline_of({{"a", 108}}).benchmarks;
  reworded.history.front().reason = "new words on an old item";
  EXPECT_EQ(reviewed(once_slow, reworded).effect(), Effect::fail);
}

TEST(Review, CoversBenchmarksWithoutBaselinesAndEveryGpu) {
  EXPECT_THAT(text_of(reviewed_policy(
                  "{}", R"({"benchmarks": [{"match": "new/*", "gpus": ["t4"], "tolerance": "50%"}]})")),
              HasSubstr("fail: new/*: its tolerance goes from 2.5% to 50.0%"));
  EXPECT_EQ(reviewed_policy("{}", R"({"benchmarks": [{"match": "a", "skip_message": "wrong*"}]})").effect(),
            Effect::fail);
  const std::string loose = R"({"match": "x/*", "tolerance": "9%"})";
  const std::string tight = R"({"match": "*/y", "tolerance": "1%"})";
  EXPECT_EQ(reviewed_policy(R"({"benchmarks": [)" + join({loose, tight}) + "]}",
                            R"({"benchmarks": [)" + join({tight, loose}) + "]}")
                .effect(),
            Effect::fail);

  const std::string only_h100 = R"("reasons": [{"match": "*", "gpus": ["h100"], "reason": "a noisy host"}]})";
  EXPECT_EQ(
      reviewed_policy(
          "{}", R"({"benchmarks": [{"match": "a", "gpus": ["h100", "t4"], "tolerance": "9%"}], )" + only_h100)
          .effect(),
      Effect::fail);
  EXPECT_EQ(
      reviewed_policy(
          R"({"rules": [{"name": "r", "benchmark": "a", "against": "b", "at_least": 2, "gpus": ["h100", "t4"]}]})",
          "{" + only_h100)
          .effect(),
      Effect::fail);
}

constexpr Resources kLean{.registers = 56, .threads = 256, .resident_warps = 32};
constexpr Resources kSpilling{
    .registers = 56, .spill_bytes = 8, .stack_bytes = 8, .threads = 256, .resident_warps = 32};

TEST(Review, SeesALoosenedResourceBaseline) {
  const auto folder = [](const ResourceBaseline& baseline) {
    return Folder{{"resources/sm_75-nvcc-13.0.json", format_resources(baseline)}};
  };
  EXPECT_EQ(review(folder({{{"k", kLean}}}), folder({{{"k", kSpilling}}})).effect(), Effect::fail);
  EXPECT_EQ(
      review(folder({{{"k", kLean}}}), folder({{{"k", kSpilling}}, {{"2030-01-01", "unrolled", {"k"}}}}))
          .effect(),
      Effect::pass);
}

TEST(Review, SeesADeletedResourceLine) {
  const auto folder = [](const ResourceBaseline& baseline) {
    return Folder{{"resources/sm_75-nvcc-13.0.json", format_resources(baseline)}};
  };
  const ResourceBaseline both{{{"k", kLean}, {"m", kLean}}};
  EXPECT_THAT(text_of(review(folder(both), folder({{{"k", kLean}}}))),
              HasSubstr("its line is removed. No reason"));
  EXPECT_EQ(review(folder(both), folder(accept_resources(both, {{"k", kLean}}, "2030-01-01", ""))).effect(),
            Effect::pass);
}

TEST(Resources, OfASymbolInTwoFilesCountTwiceIfTheyDiffer) {
  EXPECT_EQ(
      name_kernels(
          {{"_Z1k", "k", "sm_75", kLean}, {"_Z1k", "k", "sm_75", kLean}, {"_Z1k", "k", "sm_75", kSpilling}}),
      (KernelResources{{"k", kLean}, {"k #2", kSpilling}}));
}

TEST(Resources, OfAKernelAndOfTheFunctionsThatItCallsAreReadApart) {
  const auto [kernels, functions] =
      parse_ptxas_log(R"(ptxas info    : Compiling entry function '_Z1kPi' for 'sm_90a'
ptxas info    : Function properties for _Z1kPi
    104 bytes stack frame, 212 bytes spill stores, 200 bytes spill loads
ptxas info    : Used 64 registers, used 1 barriers, 104 bytes cumulative stack size, 1024 bytes smem
ptxas info    : Function properties for _Z6helperv
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
)");
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_EQ(kernels[0].architecture, "sm_90a");
  EXPECT_EQ(kernels[0].resources,
            (Resources{.registers = 64, .spill_bytes = 212, .stack_bytes = 104, .shared_bytes = 1024}));
  EXPECT_THAT(functions, testing::ElementsAre(testing::FieldsAre("_Z6helperv", 4, 1U)));
}

TEST(Resources, OccupancyFollowsEachArchitecture) {
  EXPECT_EQ(resident_warps({.registers = 32, .threads = 256}, "sm_90a"), 64);
  EXPECT_EQ(resident_warps({.registers = 33, .threads = 256}, "sm_90a"), 48);
  EXPECT_EQ(resident_warps({.registers = 64, .threads = 256}, "sm_75"), 32);
  EXPECT_EQ(resident_warps({.registers = 32, .shared_bytes = 33000, .threads = 256}, "sm_75"), 8);
  EXPECT_EQ(resident_warps({.registers = 32, .threads = 32}, "sm_89"), 24);
  EXPECT_EQ(resident_warps({.registers = 32, .threads = 32}, "sm_110"), 24);
  EXPECT_EQ(resident_warps({.registers = 72, .threads = 1024}, "sm_80"), 0);
}

TEST(Resources, ASpillOrLostOccupancyFails) {
  const auto effect = [](const Resources& now, bool blocking = true) {
    return compare_resources({{"k", kLean}}, {{"k", now}}, "sm_75", blocking).effect();
  };
  EXPECT_EQ(effect(kSpilling), Effect::fail);
  EXPECT_EQ(effect({.registers = 72, .threads = 256, .resident_warps = 24}), Effect::fail);
  EXPECT_EQ(effect({.registers = 64, .threads = 256, .resident_warps = 32}), Effect::pass);
  EXPECT_EQ(effect(kSpilling, false), Effect::pass);
  EXPECT_EQ(compare_resources({{"k", kLean}}, {{"renamed", kLean}}, "sm_75", true).effect(), Effect::pass);
  EXPECT_EQ(compare_resources({{"k", kLean}}, {{"renamed", kSpilling}}, "sm_75", true).effect(),
            Effect::fail);
  EXPECT_EQ(effect({.registers = 128, .threads = 1024}, false), Effect::fail);
}

TEST(Updates, ConvertTimesOfSeveralThreadsAndNeedNoReasonForThat) {
  const auto on_four_threads = [](double time, bool divided) {
    std::vector<kg::gate::Run> runs = five_runs_of({{"a", time}});
    for (kg::gate::Run& run : runs)
      run.benchmarks["a"].identity = {.threads = 4, .divided_by_threads = divided};
    return runs;
  };
  const Baseline old = record(on_four_threads(100, true), std::nullopt, "2030-01-01", "");
  const UpdatePlan plan = plan_update(old, on_four_threads(400, false), {}, {}, {});
  EXPECT_EQ(plan.verdict.effect(), Effect::pass);
  EXPECT_EQ(plan.baseline.benchmarks.at("a").best_us, 4 * old.benchmarks.at("a").best_us);
  EXPECT_EQ(reviewed(old, plan.baseline).effect(), Effect::pass);
  EXPECT_EQ(plan_update(old, on_four_threads(108, true), {}, {}, {}).verdict.effect(), Effect::fail);
  EXPECT_EQ(plan_update(plan.baseline, on_four_threads(108, true), {}, {}, {}).verdict.effect(),
            Effect::fail);
}

}  // namespace
