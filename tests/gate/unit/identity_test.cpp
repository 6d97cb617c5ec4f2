// Unlike things are never compared or merged, and released baselines keep matching.
#include <fmt/format.h>

#include "gate/support.hpp"
#include "judge/combine.hpp"
#include "judge/names.hpp"

namespace {

using namespace kg::gate;
using namespace support;

using testing::ElementsAre;
using testing::Key;

std::string row(const std::string& name, double time, int iterations = 1, int instance = 0) {
  return fmt::format(
      R"({{"name": "{}", "family_index": 0, "per_family_instance_index": {}, "iterations": {}, "real_time": {}, "time_unit": "us"}})",
      name, instance, iterations, time);
}

kg::gate::Run file_of(const std::vector<std::string>& rows,
                      const std::string& context = R"("gpu_name": "NVIDIA H100 80GB HBM3")") {
  return parse_run(fmt::format(R"({{"context": {{{}}}, "benchmarks": [{}]}})", context, join(rows)),
                   "r.json");
}

Baseline recorded(std::vector<kg::gate::Run> runs) {
  Names{}.apply(runs);
  return parse_baseline(format_baseline(record(runs, std::nullopt, "", "")), "b.json");
}

Verdict against(const Baseline& baseline, std::vector<kg::gate::Run> runs) {
  Names{baseline}.apply(runs);
  return judged(baseline, runs);
}

TEST(Identity, AnArgumentIsToldFromARunSetting) {
  EXPECT_THAT(file_of({row("a/iterations:10", 1, 10)}).benchmarks, ElementsAre(Key("a")));
  EXPECT_THAT(file_of({row("a/iterations:10", 1, 700)}).benchmarks, ElementsAre(Key("a/iterations:10")));
  EXPECT_THAT(file_of({row("a/iterations:5/iterations:10/manual_time", 1, 10)}).benchmarks,
              ElementsAre(Key("a/iterations:5")));
  EXPECT_THAT(file_of({row("a/min_time:3/min_time:0.500", 1)}).benchmarks, ElementsAre(Key("a/min_time:3")));
  // By chance, Google Benchmark may choose as many iterations as the argument says.
  EXPECT_EQ(against(recorded({file_of({row("a/iterations:100", 5, 700)})}),
                    {file_of({row("a/iterations:100", 5, 100)})})
                .effect(),
            Effect::pass);
}

TEST(Identity, AReleasedBaselineOfSuchNamesStillMatches) {
  const Baseline released = baseline_of({{"a", 20}, {"a #2", 200}});
  const std::string ten = row("a/iterations:10", 20, 999);
  EXPECT_EQ(
      row_named(against(released, {file_of({ten, row("a/iterations:100", 400, 99, 1)})}), "a #2").status,
      Status::slower);
  EXPECT_EQ(against(released, {file_of({ten, row("a/iterations:100", 200, 99, 1)})}).effect(), Effect::pass);
  // With one more among them, the old numbers say nothing.
  EXPECT_EQ(row_named(against(released, {file_of({ten, row("a/iterations:30", 60, 99, 1),
                                                  row("a/iterations:100", 400, 99, 2)})}),
                      "a #2")
                .status,
            Status::missing);
}

TEST(Identity, ANamesakeKeepsItsNumberWithoutTheOther) {
  const std::string second = row("copy/iterations:5", 400, 5, 1);
  const Verdict verdict =
      against(recorded({file_of({row("copy/iterations:50", 100, 50), second})}), {file_of({second})});
  EXPECT_EQ(row_named(verdict, "copy").status, Status::missing);
  EXPECT_EQ(row_named(verdict, "copy #2").status, Status::ok);
}

TEST(Identity, ANewNamesakeTakesNoOthersBaseline) {
  EXPECT_EQ(row_named(against(recorded({file_of({row("k", 100)})}),
                              {file_of({row("k/real_time", 50), row("k", 130, 1, 1)})}),
                      "k")
                .status,
            Status::slower);
  EXPECT_EQ(against(recorded({file_of({row("k/manual_time", 100)})}),
                    {file_of({row("k", 50), row("k/manual_time", 100, 1, 1)})})
                .effect(),
            Effect::pass);
}

TEST(Identity, ADeclaredSkipHidesNoErrorOfAnotherRepetition) {
  const auto failing = [](const std::string& message) {
    return R"({"name": "a", "error_occurred": true, "error_message": ")" + message + R"("})";
  };
  kg::gate::Run run = file_of({failing("needs sm_90"), failing("wrong result")});
  declare_skips(run, policy_of(R"({"benchmarks": [{"match": "a", "skip_message": "needs *"}]})"), "t4");
  EXPECT_THAT(text_of(judged(std::nullopt, {run})), AllOf(HasSubstr("1 error"), HasSubstr("wrong result")));
}

TEST(Identity, ManualTimeIsNotTheHostsTime) {
  EXPECT_THAT(text_of(against(recorded({file_of({row("a/manual_time", 180)})}), {file_of({row("a", 4)})})),
              AllOf(HasSubstr("FAIL"), HasSubstr("the baseline timed it manually")));
  EXPECT_EQ(against(baseline_of({{"a", 180}}), {file_of({row("a/manual_time", 180)})}).effect(),
            Effect::pass);
}

TEST(Identity, ProgramsThatShareANameStayApart) {
  const auto of = [](const std::string& program, double time) {
    return file_of({row("base", time)}, R"("executable": ")" + program + '"');
  };
  const Baseline baseline = recorded({of("old/copy", 100), of("old/fill", 100), of("old/sort", 400)});
  const Verdict verdict = against(baseline, {of("./sort", 800), of("./copy", 100), of("./fill", 100)});
  EXPECT_EQ(row_named(verdict, "sort: base").status, Status::slower);
  EXPECT_EQ(row_named(verdict, "copy: base").status, Status::ok);
  EXPECT_THAT(text_of(against(recorded({of("sort", 400)}), {of("copy", 100)})),
              AllOf(HasSubstr("FAIL"), HasSubstr("of the program sort")));
}

TEST(Identity, RunsOfDifferentCommitsAreNotMerged) {
  const auto at = [](const std::string& commit, const char* name) {
    return file_of({row(name, 1)}, R"("commit": ")" + commit + '"');
  };
  EXPECT_THAT([&] { require_like_runs({at("1a", "a"), at("2b", "a")}); }, refuses_with("commit 1a -> 2b"));
  EXPECT_NO_THROW(require_like_runs({at("1a", "a"), at("2b", "b"), at("unknown", "a")}));
}

TEST(Identity, ACounterIsNoFieldOfTheFormat) {
  const Measurements found =
      file_of(
          {R"({"name": "a", "real_time": 150, "time_unit": "us", "real_time": 7, "skipped": 12, "label": 1, "name": 2, "error_occurred": 1, "states": 3})"})
          .benchmarks;
  EXPECT_THAT(found.at("a").runs_us, ElementsAre(150));
}

}  // namespace
