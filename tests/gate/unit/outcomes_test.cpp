// The table of outcomes in docs/verdicts.md, row by row.
#include "explain/causes.hpp"
#include "gate/support.hpp"
#include "judge/assessments.hpp"
#include "judge/test_proof.hpp"

namespace {

using namespace kg::gate;
using namespace support;

const Baseline kBaseline = baseline_of({{"a", 100}, {"b", 200}});

Environment with(const std::string& key, const std::string& value) {
  Environment environment = kH100;
  environment[key] = value;
  return environment;
}

kg::gate::Run ending_in(RunStatus status, const std::string& message,
                        const Environment& environment = kH100) {
  kg::gate::Run run = run_of({{"b", 200}}, environment);
  run.benchmarks["a"] = {.status = status, .message = message};
  return run;
}

testing::Matcher<const Verdict&> ends(int code, const std::string& words = "") {
  return AllOf(testing::ResultOf([](const Verdict& verdict) { return exit_code(verdict.effect()); }, code),
               testing::ResultOf(text_of, HasSubstr(words)));
}

Verdict judged_under(const Conditions& conditions, const std::optional<Baseline>& baseline,
                     const std::vector<kg::gate::Run>& runs) {
  return verdict_on({Question::files, conditions, baseline, {runs}});
}

TEST(FailedTest, FitsOneScreenHoweverManySizesOrThreadsFail) {
  TestProcess process{.exit_code = 1};
  for (int n = 1; n <= 30; ++n)
    process.cases.failures.push_back("a.cpp:8\noverrun at " + std::to_string(n) + '\n');
  process.cases.failures.emplace_back("a.cpp:9\nanother");
  EXPECT_EQ(note_of(judge_test("t", process)),
            "a.cpp:8\noverrun at 1\nThat assertion failed 30 times in all.\na.cpp:9\nanother");
  const std::string finding =
      "========= Invalid read\n=========     by thread 1\n=========     Saved host backtrace\n";
  EXPECT_EQ(
      note_of(judge_test(
          "t", {.exit_code = kSanitizerFoundErrors, .output = finding + finding, .sanitizer = "memcheck"})),
      "memcheck found errors:\nInvalid read\n    by thread 1");
}

TEST(Outcomes, AnErrorFailsWhateverElseIsTrue) {
  for (const Environment& environment :
       {kH100, with("driver_version", "590"), with("gpu_name", "Tesla T4")}) {
    EXPECT_THAT(judged(kBaseline, {ending_in(RunStatus::error, "wrong result", environment)}),
                ends(1, "wrong result"));
    EXPECT_THAT(judged(std::nullopt, {ending_in(RunStatus::error, "wrong result", environment)}), ends(1));
  }
  EXPECT_THAT(judged(kBaseline, {run_of({{"a", 100}, {"b", 200}}), ending_in(RunStatus::error, "once")}),
              ends(1, "once"));
}

TEST(Outcomes, ARenamedBenchmarkIsMissingUnlessASubsetWasAskedFor) {
  const Verdict verdict =
      judged(kBaseline, {run_of({{"a2", 500}, {"b", 200}}, with("driver_version", "590"))});
  EXPECT_EQ(row_named(verdict, "a").status, Status::missing);
  EXPECT_EQ(row_named(verdict, "a2").status, Status::added);
  EXPECT_THAT(verdict, ends(1));
  EXPECT_THAT(judged_under({.selected = [](const std::string& name) { return name == "b"; }}, kBaseline,
                           {run_of({{"b", 200}})}),
              ends(0, "PASS (partial)"));
}

TEST(Outcomes, ASkipNeedsAReasonAndMayNotReplaceATimeUnasked) {
  const Baseline only_b = baseline_of({{"b", 200}});
  EXPECT_THAT(judged(only_b, {ending_in(RunStatus::skipped, "needs sm_90")}), ends(0, "1 skipped"));
  EXPECT_THAT(judged(only_b, {ending_in(RunStatus::skipped, "")}), ends(1, "no reason"));
  EXPECT_THAT(judged(kBaseline, {ending_in(RunStatus::skipped, "needs sm_90")}), ends(1, "may_skip"));
  EXPECT_THAT(judged(kBaseline, {ending_in(RunStatus::skipped, "needs sm_90")},
                     R"({"benchmarks": [{"match": "a", "may_skip": true}]})"),
              ends(0));
  kg::gate::Run nothing = ending_in(RunStatus::skipped, "needs sm_90");
  nothing.benchmarks.erase("b");
  EXPECT_THAT(judged_under({.card_has_baselines = true}, std::nullopt, {nothing}),
              ends(3, "No benchmark was timed"));
}

TEST(Outcomes, NoBaselineIsNoVerdictButANewProgramPasses) {
  EXPECT_THAT(judged(std::nullopt, {run_of({{"a", 100}})}),
              AllOf(ends(3, "Next: Record one: RECORD"), ends(3, "100.0 µs")));
  EXPECT_THAT(judged_under({.card_has_baselines = true, .record_command = "RECORD"}, std::nullopt,
                           {run_of({{"a", 100}})}),
              ends(0, "1 new"));
}

TEST(Outcomes, OtherHardwareIsNeverJudged) {
  Baseline baseline = kBaseline;
  baseline.environment.insert({{"gpu_sm_count", "132"},
                               {"gpu_memory_mib", "81000"},
                               {"gpu_power_limit_w", "700"},
                               {"gpu_mig_profile", "none"}});
  for (const auto& [key, value] : Environment{{"gpu_name", "NVIDIA H200"},
                                              {"gpu_sm_count", "114"},
                                              {"gpu_memory_mib", "40000"},
                                              {"gpu_power_limit_w", "350"},
                                              {"gpu_mig_profile", "1g.10gb"}}) {
    EXPECT_THAT(judged(baseline, {run_of({{"a", 900}, {"b", 200}}, with(key, value))}), ends(3, key));
  }
  EXPECT_THAT(judged(baseline, {run_of({{"a", 100}, {"b", 200}}, with("gpu_memory_mib", "81500"))}), ends(0));
  EXPECT_THAT(judged(baseline, {run_of({{"a", 100}, {"b", 200}}, {})}), ends(3, "results name no GPU"));
}

TEST(Outcomes, ANewDriverOrToolkitIsNamedAndTakesTheBlame) {
  EXPECT_THAT(judged(kBaseline, {run_of({{"a", 100}, {"b", 200}}, with("driver_version", "590"))}),
              ends(0, "driver_version 580.1 -> 590"));
  EXPECT_THAT(judged(kBaseline, {run_of({{"a", 110}, {"b", 200}}, with("toolkit_version", "13.1"))}),
              ends(3, "ATTRIBUTE"));
}

TEST(Outcomes, AMergedVerdictAdvisesOnWhatHappened) {
  Verdict merged;
  merged.merge(judged(kBaseline, {run_of({{"a", 100}, {"b", 200}})}));
  merged.merge(judged(std::nullopt, {run_of({{"c", 100}})}));
  EXPECT_EQ(next_step_of(merged), "Record one: RECORD");
}

TEST(Outcomes, ASpeedUpPassesWithANotice) {
  EXPECT_THAT(judged(kBaseline, {run_of({{"a", 50}, {"b", 200}})}), ends(0, "baseline is stale"));
}

Verdict judged_with(const Measured& before, const Measured& after) {
  Baseline baseline = baseline_of({{"a", 100}});
  baseline.benchmarks["a"].measured = before;
  return judged(baseline, {{.environment = kH100, .benchmarks = {{"a", after}}}});
}

TEST(Outcomes, OfResultFilesByTheirTimes) {
  const std::vector steady{99.6, 99.8, 100.0, 100.2, 100.4};
  const std::vector noisy{80.0, 90.0, 100.0, 110.0, 120.0};
  using Times = std::vector<double>;
  for (const auto& [before, now, status] : std::vector<std::tuple<Times, Times, Status>>{
           {steady, {102.4}, Status::ok},
           {steady, {102.6}, Status::slower},
           {steady, {97.4}, Status::faster},
           // The floor covers microsecond kernels, but hides no doubling.
           {{3.7}, {4.1}, Status::ok},
           {{3.7}, {4.3}, Status::slower},
           {{0.4}, {0.8}, Status::slower},
           {{0.01}, {0.011}, Status::slower},
           // Noise never buys a pass.
           {noisy, {100}, Status::undecided},
           {noisy, {400}, Status::slower},
           {steady, {100, 100, 130}, Status::undecided},
           {{98, 99, 100, 101, 102}, {106}, Status::undecided},
           // One odd process decides nothing.
           {steady, {130, 100, 100.1, 99.9, 100}, Status::ok},
           {steady, {105, 105.1, 100, 104.9, 105}, Status::slower},
           {{99.8, 100, 100.1, 100.2, 150}, {105}, Status::slower}}) {
    Evidence evidence = files_of(Baseline{kH100, {{"a", {{.runs_us = before}, 1e6}}}}, {});
    evidence.conditions.suite_size = 20;
    for (const double time : now) evidence.alone.runs.push_back(run_of({{"a", time}}));
    EXPECT_EQ(row_named(verdict_on(evidence), "a").status, status) << before.front() << " to " << now.back();
  }
  EXPECT_THAT(judged_with({.runs_us = steady}, {.runs_us = {100}, .error_us = 10}), ends(3, "could hide"));
}

TEST(Outcomes, ClocksAreComparedWithTheBaselines) {
  const auto at = [](double time, double clock, double reasons = 4) {
    return Measured{.runs_us = {time}, .counters = {{"sm_clock_mhz", clock}, {"throttle_reasons", reasons}}};
  };
  EXPECT_THAT(judged_with(at(100, 900), at(110, 900)), ends(1));
  EXPECT_THAT(judged_with(at(100, 1590), at(100, 900)), ends(0));
  EXPECT_THAT(judged_with(at(100, 1590), at(150, 900)), ends(3, "900 MHz, and 1590 MHz"));
  EXPECT_THAT(judged_with(at(100, 1590), at(150, 1500)), ends(1));
  EXPECT_THAT(judged_with(at(100, 1590), at(104, 1500)),
              AllOf(ends(0, "1500 MHz, and 1590 MHz"), ends(0, "(-1.9 to +4.0)  ok")));
  EXPECT_THAT(judged_with(at(100, 1500), at(100, 1590)), ends(0, "1590 MHz, and 1500 MHz"));
  EXPECT_THAT(judged_with(at(100, 1275), at(100, 1590)), ends(3, "could hide"));
  EXPECT_THAT(judged_with(at(100, 900), at(110, 900, 0x44)), ends(3, "hardware thermal slowdown"));
}

TEST(Outcomes, TheTimingModeIsPartOfABenchmark) {
  EXPECT_THAT(judged_with({.runs_us = {100}, .identity = {.mode = "cold"}},
                          {.runs_us = {50}, .identity = {.mode = "hot"}}),
              ends(1, "timed it cold"));
}

TEST(Causes, TellWhetherTheLaunchesAreTheSame) {
  const Measured one{.kernels = {{.name = "k", .grid = "8x1x1", .code = "1"}}};
  EXPECT_EQ(launches_the_same(one, one), true);
  EXPECT_EQ(launches_the_same(one, {.kernels = {{.name = "k", .grid = "8x1x1", .code = "2"}}}), false);
  EXPECT_EQ(launches_the_same({}, {}), std::nullopt);
}

TEST(Causes, StandBesideASlowdown) {
  const Kernel before{
      .name = "gemm", .launches = 1, .grid = "8x1x1", .registers = 56, .occupancy = 0.5, .code = "1"};
  const Kernel after{.name = "gemm",
                     .launches = 2,
                     .grid = "4x1x1",
                     .registers = 104,
                     .local_bytes = 16,
                     .occupancy = 0.25,
                     .code = "2"};
  EXPECT_THAT(judged_with({.runs_us = {100}, .kernels = {before}}, {.runs_us = {120}, .kernels = {after}}),
              ends(1,
                   "gemm: registers 56 -> 104, spill and stack bytes 0 -> 16, occupancy 50.0% -> 25.0%, grid "
                   "8x1x1 -> 4x1x1, launches 1 -> 2, machine code changed"));
  EXPECT_THAT(judged_with({.runs_us = {100}, .kernels = {before}}, {.runs_us = {120}, .kernels = {before}}),
              ends(1, "gemm: machine code unchanged"));
}

TEST(Causes, AChangedIterationCountIsReportedAsThat) {
  EXPECT_THAT(judged_with({.runs_us = {100}, .counters = {{"solver_iterations", 20}}},
                          {.runs_us = {50}, .counters = {{"solver_iterations", 10}}}),
              ends(0, "iteration count went from 20 to 10; each iteration changed by +0.0%"));
}

std::string rule_on(const std::string& gpu, const std::string& against = "b") {
  return R"({"rules": [{"name": "twice", "benchmark": "a", "against": ")" + against +
         R"(", "at_least": 1.9, "gpus": [")" + gpu +
         R"("]}], "benchmarks": [{"match": "*", "gate": "ratio"}]})";
}

TEST(Rules, BindOnlyOnTheGpusThatTheyName) {
  EXPECT_THAT(judged(kBaseline, {run_of({{"a", 300}, {"b", 600}})}, rule_on("h100")),
              ends(0, "2.000, at least 1.9  holds"));
  EXPECT_THAT(judged(kBaseline, {run_of({{"a", 120}, {"b", 200}})}, rule_on("h100")), ends(1, "broken"));
  EXPECT_THAT(judged(std::nullopt, {run_of({{"a", 120}, {"b", 200}})}, rule_on("t4")),
              ends(3, "1.667, at least 1.9  reported"));
  EXPECT_THAT(judged(kBaseline, {run_of({{"a", 100}, {"b", 200}})}, rule_on("h100", "gone")),
              ends(1, "missing"));
  EXPECT_THAT(judged(kBaseline, {run_of({{"a", 100}, {"b", 170}}), run_of({{"a", 100}, {"b", 200}})},
                     rule_on("h100")),
              ends(3, "the ratio lies between"));
}

TEST(Rules, AreNotBlamedOnTheChangeAfterADriverUpgrade) {
  EXPECT_THAT(
      judged(kBaseline, {run_of({{"a", 120}, {"b", 200}}, with("driver_version", "590"))}, rule_on("h100")),
      ends(3, "ATTRIBUTE"));
}

TEST(Rules, LeaveAHostBoundTimeReportedAndUnconfirmed) {
  const Verdict verdict = judged(kBaseline, {run_of({{"a", 300}, {"b", 600}})}, rule_on("h100"));
  EXPECT_THAT(verdict, ends(0, "2 benchmarks (2 reported)"));
  EXPECT_EQ(row_named(verdict, "a").status, Status::slower);
}

TEST(Waivers, HoldUntilTheirDayAndOnlyForTimes) {
  const auto until = [](const std::string& day) {
    return R"({"waivers": [{"match": "*", "reason": "a fix is coming", "expires": ")" + day + R"("}]})";
  };
  const kg::gate::Run slow = run_of({{"a", 120}, {"b", 200}});
  EXPECT_THAT(judged(kBaseline, {slow}, until("2030-01-15")),
              ends(0, "waived until 2030-01-15: a fix is coming"));
  EXPECT_THAT(judged(kBaseline, {slow}, until("2030-01-14")), ends(1, "expired on 2030-01-14"));
  EXPECT_THAT(judged(kBaseline, {ending_in(RunStatus::error, "wrong")}, until("2031-01-01")), ends(1));
  EXPECT_THAT(judged(kBaseline, {run_of({{"b", 200}})}, until("2031-01-01")), ends(1));
}

TEST(Drift, FailsPastItsLimitUnlessTheTimeIsWonBack) {
  Baseline drifted = baseline_of({{"a", 112}});
  drifted.benchmarks["a"].best_us = 100;
  EXPECT_THAT(judged(drifted, {run_of({{"a", 112}})}), ends(1, "drifted 12.0% from the best time, 100.0 µs"));
  EXPECT_THAT(judged(drifted, {run_of({{"a", 101}})}), ends(0));
  EXPECT_THAT(judged(drifted, {run_of({{"a", 112}})}, R"({"drift_limit": "15%"})"),
              ends(0, "12.0% above its best"));
}

}  // namespace
