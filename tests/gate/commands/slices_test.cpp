// Two live processes that take turns.
#include <sched.h>

#include <nlohmann/json.hpp>

#include "gate/commands/runner.hpp"
#include "model/run.hpp"

namespace {

using namespace kg::gate;
using namespace support;

constexpr long kSlicesOfAPair = 20;  // the fake's slices hold one sample each

class Slices : public Runner {
 protected:
  Slices() { make_build("base"); }
  void sides(const std::string& base, const std::string& changed,
             const std::string& more = R"("turns": true)") {
    write("base/plan", fmt::format(R"({{"times": {{{}}}, {}}})", base, more));
    write("build/plan", fmt::format(R"({{"times": {{{}}}, "turns": true}})", changed));
  }
  // Times that differ from process to process, so that many pairs are measured.
  static std::string wandering() {
    std::string times = "100";
    for (int i = 0; i < 20; ++i) times += ", 104, 97, 100";
    return R"("a": [)" + times + "]";
  }
  [[nodiscard]] long slices_of_a() const {
    return std::ranges::count_if(lines_of(read("machine.json.turns")),
                                 [](const std::string& line) { return line.starts_with("slice a"); });
  }
  [[nodiscard]] Exit pair() const { return gate("paired --base base --tolerance 1%"); }
};

TEST_F(Slices, AlternateInRandomOrderAndCancelAWarmingCard) {
  sides(R"("a": [100], "b": [200])", R"("a": [102], "b": [200])");
  const Exit exit = pair();
  EXPECT_THAT(exit, AllOf(exits(1, "(1 slower, 1 ok)"), exits(1, "more than 1% in 1 benchmark.")));
  EXPECT_THAT(exit.output, Not(HasSubstr("a process at a time")));
  const std::vector<std::string> turns = lines_of(read("machine.json.turns"));
  EXPECT_EQ(std::ranges::count(turns, "check a " + path("build/plan")), 10);  // once in each pair
  std::set<std::string> leaders;
  for (std::size_t i = 0; turns.at(i).starts_with("slice"); i += 2) {
    EXPECT_NE(turns.at(i), turns.at(i + 1));
  }
  for (std::size_t i = 0; i < turns.size(); i += 2) {
    if (turns.at(i).starts_with("slice a")) leaders.insert(turns.at(i));
  }
  EXPECT_EQ(leaders.size(), 2U);
}

TEST_F(Slices, VerifyEachProcessWhoseResultsAreNewAsRunsAgainstABaselineDo) {
  sides(R"("a": [100])", R"("a": [100])");
  record_baseline();
  for (const char* command : {"paired --base base --tolerance 1%", "run"}) {
    SCOPED_TRACE(command);
    const auto with_results = [&](const std::string& results) {
      write("build/plan", R"({"times": {"a": [100]}, "turns": true, "results": )" + results + "}");
      for (const char* log : {"build/plan.log", "build/plan.references", "machine.json.turns"})
        write(log, "");
      return gate(command);
    };
    const auto references = [&] { return std::ranges::count(read("build/plan.references"), '\n'); };
    EXPECT_THAT(with_results(R"(["1"])"), exits(0));
    EXPECT_EQ(references(), 1);
    EXPECT_THAT(with_results(R"(["1", "1", "2", "1", "2"])"), exits(0));
    EXPECT_EQ(references(), 2);
    EXPECT_THAT(with_results(R"([""])"), exits(0));
    EXPECT_EQ(references(), processes());
    EXPECT_THAT(with_results(R"(["1", "1", "wrong", "1"])"), exits(1, "wrong"));
  }
}

TEST_F(Slices, KeepInStepPastNewAndMissingBenchmarks) {
  sides(R"("a": [100], "b": [200], "d": [300])", R"("a": [100], "c": [50], "d": [300], "e": [9])");
  EXPECT_THAT(pair(), exits(1, "(1 missing, 2 new, 2 ok)"));
}

TEST_F(Slices, BringTogetherBenchmarksThatTheChangeHasMoved) {
  sides(R"("a": [100], "b": [200], "c": [300])", R"("c": [306], "b": [200], "a": [100])");
  const Exit exit = pair();
  EXPECT_THAT(exit, AllOf(exits(1, "(1 slower, 2 ok)"), exits(1, "more than 1% in 2 benchmarks.")));
  EXPECT_THAT(exit.output, Not(HasSubstr("a process at a time")));
}

TEST_F(Slices, GiveWayIfMovedBenchmarksCannotBeAskedFor) {
  const auto too_long_for_a_filter = [](char letter) {
    return fmt::format(R"("{}": [100])", std::string(13'000, letter));
  };
  const std::string a = too_long_for_a_filter('a');
  const std::string b = too_long_for_a_filter('b');
  sides(a + ", " + b, b + ", " + a);
  EXPECT_THAT(pair().output, HasSubstr("the change runs its benchmarks in another order"));
}

TEST_F(Slices, TakeTenSamplesHoweverLongEachIs) {
  sides(R"("a": [100])", R"("a": [100])");
  ASSERT_THAT(pair(), exits(0));
  EXPECT_EQ(slices_of_a(), 4 * kSlicesOfAPair);
}

TEST_F(Slices, ShowAHeavierTail) {
  const auto plan_with_tail = [](double tail) {
    return nlohmann::json{{"times", {{"a", {100}}}}, {"turns", true}, {"counters", {{kTailCounter, tail}}}}
        .dump();
  };
  write("base/plan", plan_with_tail(1));
  write("build/plan", plan_with_tail(1));
  ASSERT_THAT(pair(), exits(0, "more than 1% in 1 benchmark."));
  write("build/plan", plan_with_tail(2));
  EXPECT_THAT(pair(), exits(1, "the mean is 2.00 times the median"));
}

TEST_F(Slices, GiveWayToAProcessAtATimeAndSayWhy) {
  const std::string times = R"("a": [100])";
  sides(times, times, R"("turns": false)");
  EXPECT_THAT(pair(), exits(0, "not every benchmark of the base can take turns"));
  sides(times, times, R"("turns": true, "crowded": true)");
  EXPECT_THAT(pair(), exits(0, "no room for two"));
  sides(times, times);
  set_machine(h100_with(R"(, "compute_mode": 3)"));
  EXPECT_THAT(pair(), exits(0, "exclusive-process mode"));
  EXPECT_FALSE(fs::exists(path("machine.json.turns")) &&
               read("machine.json.turns").find("base/plan") != std::string::npos);
}

class SlicesShortOfRoom : public Slices {
 protected:
  using Errors = std::map<std::string, std::string>;
  static constexpr const char* kSkip = "declared skip: it needs more memory";

  void side(const std::string& build, const Errors& in_turns, const Errors& alone, double time = 100) {
    const nlohmann::json plan{{"times", {{"a", {time}}, {"huge", {900}}}},
                              {"turns", true},
                              {"in_turns", in_turns},
                              {"alone", alone}};
    write(build + "/plan", plan.dump());
  }

  const Errors huge_skips{{"huge", kSkip}};
  const Errors huge_fails{{"huge", "out of memory"}};
};

TEST_F(SlicesShortOfRoom, GoOnPastABenchmarkThatHasNoRoomAloneEither) {
  side("base", huge_skips, huge_skips);
  side("build", huge_skips, huge_skips);
  const Exit exit = pair();
  EXPECT_THAT(exit, exits(0, "1 skipped"));
  EXPECT_THAT(exit.output, Not(HasSubstr("a process at a time")));
  EXPECT_EQ(slices_of_a(), 4 * kSlicesOfAPair);
  EXPECT_EQ(lines_of(read("build/plan.log")).size(), 4U + 1U);
}

TEST_F(SlicesShortOfRoom, GiveWayForABenchmarkThatHasRoomOnlyAlone) {
  side("base", {{"a", kSkip}, {"huge", kSkip}}, huge_skips);
  side("build", huge_skips, huge_skips, 110);
  EXPECT_THAT(pair(), AllOf(exits(1, "1 slower"), exits(1, "no room for two")));
}

TEST_F(SlicesShortOfRoom, LeaveItToTheProcessAloneHowABenchmarkEnds) {
  side("base", huge_skips, huge_skips);
  side("build", huge_skips, huge_fails);
  EXPECT_THAT(pair(), exits(1, "1 error"));
  side("build", huge_fails, huge_skips);
  EXPECT_THAT(pair(), exits(0, "1 skipped"));
  side("build", huge_skips, {{"a", "wrong value at 3"}, {"huge", kSkip}});
  EXPECT_THAT(pair(), exits(1, "wrong value at 3"));
}

TEST_F(Slices, GiveWayForABenchmarkThatIsSteadierAlone) {
  const std::string placed = R"("turns": true, "placement": [1, 1.15, 0.9])";
  sides(R"("a": [100])", R"("a": [100])", placed);
  EXPECT_THAT(pair(), exits(0, "more than 1% in 1 benchmark."));
  sides(R"("a": [100])", R"("a": [102])", placed);
  EXPECT_THAT(pair(), AllOf(exits(1, "+2.0%"), exits(1, "which was steadier than slices")));
}

TEST_F(Slices, EndForABenchmarkThatIsMeasuredAloneOnceItsRuleIsSettled) {
  write("baselines/policy.json",
        R"({"rules": [{"name": "r", "benchmark": "a", "against": "b", "at_least": 1, "gpus": ["*"]}]})");
  sides(R"("a": [100], "b": [900])", R"("a": [102], "b": [900])",
        R"("turns": true, "placement": [1, 1, 1.2, 0.9, 1])");
  EXPECT_THAT(gate("paired --base base --tolerance 1%"), exits(1, "1 rule (1 held)"));
  EXPECT_EQ(slices_of_a(), 4 * kSlicesOfAPair);
}

TEST_F(Slices, AreNotOverruledByAFewLuckyPairsAlone) {
  sides(R"("a": [100])", R"("a": [150, 100, 100, 150, 100, 100, 100, 100, 100, 150])");
  EXPECT_THAT(pair(), exits(1, "(1 slower)"));
}

TEST_F(Slices, ExcuseARuleOnlyIfTheBaseBreaksItToo) {
  write("baselines/policy.json",
        R"({"rules": [{"name": "r", "benchmark": "a", "against": "b", "at_least": 2, "gpus": ["*"]}]})");
  const std::string arguments = "paired --base base --tolerance 10%";
  sides(R"("a": [100], "b": [208])", R"("a": [100], "b": [194])");
  EXPECT_THAT(gate(arguments), exits(1, "1 rule (1 broken)"));
  sides(R"("a": [100], "b": [150])", R"("a": [100], "b": [150])");
  const Exit exit = gate(arguments);
  EXPECT_THAT(exit, exits(0, "broken but excused"));
  EXPECT_THAT(exit.output, Not(HasSubstr("noise")));
}

TEST_F(Slices, LeaveNoThreadPinnedToTheirCore) {
  cpu_set_t allowed{};
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  sides(R"("a": [100])", R"("a": [100])");
  ASSERT_THAT(pair(), exits(0));
  EXPECT_THAT(lines_of(read("machine.json.cores")), testing::Each(std::to_string(CPU_COUNT(&allowed))));
}

TEST_F(Slices, StayForABenchmarkThatIsNoSteadierAlone) {
  sides(R"("a": [100])", wandering());
  EXPECT_THAT(gate("paired --base base --tolerance 1% --json out.json"), exits(0));
  EXPECT_THAT(read("out.json"), Not(HasSubstr("a process at a time")));
}

TEST_F(Slices, LetEachSideStartOneOfEveryTwoPairs) {
  sides(R"("a": [100])", wandering());
  ASSERT_THAT(pair(), exits(0));
  const std::vector<std::string> base = lines_of(read("base/plan.pids"));
  const std::vector<std::string> changed = lines_of(read("build/plan.pids"));
  const auto base_led = [&](std::size_t i) {
    const int later_by = std::stoi(changed.at(i)) - std::stoi(base.at(i));
    const bool numbers_wrapped = std::abs(later_by) > 10'000;
    return (later_by > 0) != numbers_wrapped;
  };
  ASSERT_GE(base.size(), 16U);
  for (std::size_t i = 1; i < base.size(); i += 2) EXPECT_NE(base_led(i - 1), base_led(i)) << "pair " << i;
}

TEST_F(Slices, ABaseThatCrashesIsNotTheChangesFault) {
  sides(R"("a": [100])", R"("a": [100])", R"("turns": true, "ending": "crash")");
  EXPECT_THAT(pair(), exits(3, "In the base build"));
}

TEST_F(Slices, BlameAHangOnItsOwnSideAndNameTheBenchmark) {
  for (const std::string side : {"base", "build"}) limit_seconds(0.7, side);
  sides(R"("a": [100], "b": [200])", R"("a": [100], "b": [200])", R"("turns": true, "stuck_in": "a")");
  EXPECT_THAT(pair(), exits(3, "In the base build: While a was timed: "));
  EXPECT_THAT(shell("kernelgate paired --build base --base build"), exits(1, "While a was timed: "));
}

}  // namespace
