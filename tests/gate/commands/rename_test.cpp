// A rename must not hide a slowdown from update, review or a base.
#include "formats/renames.hpp"
#include "gate/commands/runner.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Renaming : public Project {
 protected:
  void SetUp() override {
    start("");
    set_times(R"("gemm/a": [200], "sum": [90])");
    commit();
  }
  // In turns the fake card warms up, so the changes are then not exact.
  void set_times(const std::string& times, bool turns = false) {
    write("project/times.json", fmt::format(R"({{"times": {{{}}}, "turns": {}}})", times, turns));
    ASSERT_THAT(in_project("cmake build"), exits(0));
  }
  void commit() { ASSERT_THAT(in_project("git add -A && git commit -qm next"), exits(0)); }
  void record() {
    ASSERT_THAT(gate("update --build build --yes"), exits(0));
    commit();
  }
  [[nodiscard]] Exit gate(const std::string& arguments) const {
    return in_project("kernelgate " + arguments);
  }
  [[nodiscard]] Baseline baseline() const {
    return parse_baseline(read("project/baselines/h100/kernels.json"), "");
  }
};

TEST_F(Renaming, KeepsTimesAndHistoryAndHidesNoSlowdown) {
  record();
  const Baseline before = baseline();
  set_machine(R"({"gpus": []})");
  EXPECT_THAT(gate("rename 'gemm/*' 'matmul/*'"), exits(0, "Wrote baselines/renames.json"));
  EXPECT_EQ(baseline().benchmarks.at("matmul/a").best_us, before.benchmarks.at("gemm/a").best_us);
  EXPECT_EQ(baseline().history.at(0).times_us.at("matmul/a"), 200);
  EXPECT_THAT(gate("review --against main"), exits(0, "gemm/* is renamed to matmul/*"));

  set_machine(h100_with(""));
  set_times(R"("matmul/a": [200], "sum": [90])");
  EXPECT_THAT(gate("ci --base main"), exits(0, "(2 ok)"));
  set_times(R"("matmul/a": [216], "sum": [90])");
  EXPECT_THAT(gate("paired --build build --commit main --filter 'matmul/*'"), exits(1, "(1 slower)"));
  EXPECT_THAT(gate("update --build build --yes"), exits(1, "+8.0%"));
  EXPECT_THAT(gate("update --build build --yes --reason checks"), exits(0));
  EXPECT_THAT(gate("review --against main"), exits(0, "matmul/a: its baseline goes from 200.0"));
  EXPECT_THAT(gate("ci --base main"), exits(0, "accepted in this change: checks"));
}

TEST_F(Renaming, NeedsNoBaseline) {
  EXPECT_THAT(gate("rename sum total"), exits(0));
  set_times(R"("gemm/a": [200], "total": [180])");
  EXPECT_THAT(gate("ci --base main"), AllOf(exits(1, "(1 slower, 1 ok)"), exits(1, "+100.0%")));
  // Once it is merged, the old name is free again.
  commit();
  set_times(R"("gemm/a": [200], "sum": [5], "total": [180])");
  commit();
  EXPECT_THAT(gate("ci --base main --all"), exits(0, "(3 ok)"));
}

TEST_F(Renaming, IsFollowedInSlices) {
  set_times(R"("gemm/a": [200], "sum": [90])", true);
  commit();
  EXPECT_THAT(gate("rename gemm/a total"), exits(0));
  set_times(R"("sum": [90], "total": [220])", true);
  EXPECT_THAT(gate("ci --base main"),
              AllOf(exits(1, "(1 slower, 1 ok)"), Not(exits(1, "a process at a time"))));
}

TEST_F(Renaming, LeavesTheOldNameFreeInTheSameChange) {
  EXPECT_THAT(gate("rename sum total"), exits(0));
  set_times(R"("gemm/a": [200], "sum": [90], "total": [270])");
  EXPECT_THAT(gate("ci --base main"), AllOf(exits(1, "(1 slower, 1 new, 1 ok)"), exits(1, "+200.0%")));
}

TEST_F(Renaming, CanSwapTwoNamesAndBeReverted) {
  ASSERT_THAT(gate("rename sum t && kernelgate rename gemm/a sum && kernelgate rename t gemm/a"), exits(0));
  set_times(R"("gemm/a": [90], "sum": [200])");
  EXPECT_THAT(gate("ci --base main"), exits(0, "(2 ok)"));
  commit();
  ASSERT_THAT(in_project("git revert --no-commit HEAD"), exits(0));
  EXPECT_THAT(gate("ci --base main"), exits(0, "(2 ok)"));
}

TEST_F(Renaming, IsReviewedIfItLeadsUnderAWaiver) {
  write("project/baselines/policy.json",
        R"({"waivers": [{"match": "w/a", "reason": "r", "expires": "2999-01-01"}]})");
  commit();
  EXPECT_THAT(gate("rename 'gemm/*' 'w/*'"), exits(0));
  EXPECT_THAT(gate("review --against main"), exits(1, "w/a: its new name is under a waiver"));
}

TEST_F(Renaming, IsSuggestedWhereNobodyDeclaredIt) {
  record();
  set_times(R"("gemm/a": [200], "total": [180])");
  const std::string hint =
      "its time changed by +100.0%; to have that judged, run: kernelgate rename sum total";
  EXPECT_THAT(gate("update --build build --yes --reason renamed"), exits(0, hint));
  EXPECT_THAT(gate("review --against main"), exits(0, hint));
}

TEST_F(Renaming, MovesAProgram) {
  record();
  EXPECT_THAT(gate("rename kernels maths"), exits(0, "Wrote baselines/h100/maths.json"));
  EXPECT_FALSE(fs::exists(path("project/baselines/h100/kernels.json")));
  ASSERT_THAT(in_project("sed -i 's/benchmark(kernels/benchmark(maths/' CMakeLists.txt"), exits(0));
  EXPECT_THAT(gate("review --against main"), exits(0));
  set_times(R"("gemm/a": [200], "sum": [99])");
  EXPECT_THAT(gate("ci --base main"), AllOf(exits(1, "(1 slower, 1 ok)"), Not(exits(1, "is missing"))));
}

TEST_F(Renaming, IsReviewedIfItLeadsUnderALooserPolicy) {
  write("project/baselines/policy.json", R"({"benchmarks": [{"match": "gemm/*", "tolerance": "50%"}],
    "rules": [{"name": "r", "benchmark": "sum", "against": "gemm/a", "at_least": 2, "gpus": ["h100"]}]})");
  record();
  EXPECT_THAT(gate("rename sum gemm/sum"), exits(0, R"(policy.json:2: "sum" does not cover the new name)"));
  ASSERT_THAT(in_project(R"(sed -i 's|"sum"|"gemm/sum"|' baselines/policy.json)"), exits(0));
  EXPECT_THAT(
      gate("review --against main"),
      AllOf(exits(1, "gemm/sum: its tolerance goes from 2.5% to 50.0%"), Not(exits(1, "no longer binds"))));
}

TEST_F(Renaming, RefusesWhatWouldLoseATime) {
  record();
  EXPECT_THAT(gate("rename sum gemm/a"), exits(2, "gemm/a: another benchmark has that name already"));
  EXPECT_THAT(gate("rename typo total"), exits(2, "no baseline has that name"));
  EXPECT_THAT(gate("rename 'gemm/*' matmul"), exits(2, "one * in both names"));
  EXPECT_THAT(in_project("git status --porcelain").output, "");
}

TEST_F(Renaming, LosesNothingThatIsWrittenWhileItWaitsItsTurn) {
  record();
  // The rename has read the folder once /proc/locks shows it waiting.
  const auto rename_during = [&](const std::string& names, const std::string& edit) {
    return in_project(fmt::format(
        R"(exec 9< baselines && flock 9 && {{ kernelgate rename {} 9<&- & }} &&
           until grep -q -- "-> FLOCK.* $! " /proc/locks; do sleep 0.01; done; {}; flock -u 9; wait $!)",
        names, edit));
  };
  for (const char* names : {"sum total", "kernels others"}) {
    EXPECT_THAT(rename_during(names, "echo >> baselines/h100/kernels.json"),
                exits(2, "something else changed it"));
    EXPECT_THAT(in_project("git status --porcelain"),
                testing::Field(&Exit::output, " M baselines/h100/kernels.json\n"));
  }
}

TEST_F(Renaming, ManyAtOnceAreEachRecordedOrRefused) {
  for (int i = 0; i < 16; ++i) {
    Times times;
    for (int j = 0; j < 50; ++j) times[fmt::format("{}/{}", i, j)] = 100;
    write(fmt::format("project/baselines/h100/{}.json", i), format_baseline(baseline_of(times)));
  }
  const Exit exit = in_project(
      "for i in $(seq 0 15); do (sleep 0.$((i / 2))$i; kernelgate rename $i/0 new$i > /dev/null 2>&1 && echo "
      "new$i) & done; wait");
  std::vector<std::string> recorded;
  const Renames renames = parse_renames(read("project/baselines/renames.json"), "");
  recorded.reserve(renames.steps.size());
  for (const Rename& step : renames.steps) recorded.push_back(step.to);
  EXPECT_THAT(recorded, testing::UnorderedElementsAreArray(lines_of(exit.output)));
}

}  // namespace
