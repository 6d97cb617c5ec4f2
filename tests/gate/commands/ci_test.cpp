// The tables of outcomes for a pull request in docs/verdicts.md, through `kernelgate ci`.
#include "gate/commands/pull_request.hpp"

namespace {

using namespace kg::gate;
using namespace support;

TEST_F(PullRequest, RunsOnlyWhatChangedAndNeedsNoBaseline) {
  write("project/README.md", "more words");
  EXPECT_THAT(verbose(), exits(0, "Unchanged, so not run: perf.one, perf.two"));
  EXPECT_THAT(in_project("kernelgate report build/kernelgate/verdict.json --expect h100"),
              exits(0, "\nPASS: "));
  EXPECT_THAT(ci("--base main --all"),
              AllOf(exits(0, "more than 1% in 2 benchmarks"), exits(0, "To record one: ")));
  set_time("two", "101.5");
  EXPECT_THAT(ci("--base main --verbose --junit j.xml"),
              AllOf(exits(1, "+1.5%"), exits(1, "Unchanged, so not run: perf.one\n")));
  EXPECT_THAT(read("project/j.xml"), HasSubstr("<failure"));
  EXPECT_THAT(in_project("KERNELGATE_BASE=main ctest --test-dir build"),
              AllOf(exits(8, "+1.5%"), exits(8, "1 unchanged")));
  EXPECT_THAT(ci(""), exits(3, "There is no baseline"));
  EXPECT_THAT(ci("--base typo"), exits(2, "no such commit"));
}

TEST_F(PullRequest, KnowsWhatChangedBehindALinkAndInAFolderWithASpace) {
  set_time("two", "103.0");
  for (const char* way :
       {"ln -s project link && cd link", "rm -r project/build && mv project 'my project' && cd my*"}) {
    EXPECT_THAT(shell(std::string{way} + " && kernelgate ci --base main --verbose"),
                AllOf(exits(1, "+3.0%"), exits(1, "Unchanged, so not run: perf.one\n")))
        << way;
  }
}

TEST_F(PullRequest, FollowsAnAliasOfAProgram) {
  describe_programs("one", R"(add_executable(two main.c)
target_compile_definitions(two PRIVATE "HEADER=\"two.h\"" SCALE=1)
add_executable(our::two ALIAS two)
kernelgate_add_benchmark(two PROGRAM our::two))");
  commit();
  set_time("two", "103.0");
  EXPECT_THAT(verbose(), AllOf(exits(1, "+3.0%"), exits(1, "Unchanged, so not run: perf.one\n")));
}

TEST_F(PullRequest, GivesTheBaseItsOwnLibrariesWhateverThePathSays) {
  write("project/scale.c", "double scale(void) { return 1; }");
  write("project/two.h", "double scale(void);\n#define NAME \"two/k\"\n#define TIME 100 * scale()\n");
  describe_programs("one two", "add_library(scale SHARED scale.c)\ntarget_link_libraries(two PRIVATE scale)");
  commit();
  write("project/scale.c", "double scale(void) { return 1.03; }");
  EXPECT_THAT(in_project("LD_LIBRARY_PATH=$PWD/build:$LD_LIBRARY_PATH kernelgate ci --base main"),
              exits(1, "+3.0%"));
}

TEST_F(PullRequest, AFlagMakesAProgramRunAndAFileThatNoneCanReadDoesNot) {
  describe_programs("one two", "target_compile_options(one PRIVATE -USCALE -DSCALE=2)");
  EXPECT_THAT(verbose(), AllOf(exits(1, "+100.0%"), exits(1, "so not run: perf.two"),
                               exits(1, "The test plain is gone")));
  describe_programs();
  write("project/input.dat", "2");
  EXPECT_THAT(ci(), exits(0, "2 unchanged"));
  set_time("one", "not C");
  EXPECT_THAT(ci(), exits(1, "The project does not build"));
  EXPECT_EQ(summary().effect(), Effect::fail);
}

TEST_F(PullRequest, WhatArgumentsNameAndResponseFilesHideCounts) {
  const auto with = [&](const std::string& value, const std::string& more = "") {
    describe_programs(
        "one",
        "add_library(plugin SHARED plugin.c)\nadd_executable(two main.c)\nadd_executable(three main.c)\n"
        "set_property(TARGET two three PROPERTY COMPILE_DEFINITIONS \"HEADER=\\\"two.h\\\"\" SCALE=1)\n"
        "kernelgate_add_benchmark(two PROGRAM two ARGS $<TARGET_FILE:plugin>)\n"
        "kernelgate_add_benchmark(three PROGRAM three ARGS --data=${CMAKE_BINARY_DIR}/data)\n"
        "target_compile_definitions(plugin PRIVATE N=" +
            value + ")\nfile(WRITE ${CMAKE_BINARY_DIR}/data/n " + value + ")\n" + more);
  };
  write("project/plugin.c", "int n = N;");
  with("1");
  commit();
  with("2");
  EXPECT_THAT(verbose().output, HasSubstr("so not run: perf.one\n"));

  const std::string by_file =
      "set(CMAKE_NINJA_FORCE_RESPONSE_FILE ON)\ntarget_compile_options(one PRIVATE -USCALE -DSCALE=";
  describe_programs("one", by_file + "1)");
  commit();
  describe_programs("one", by_file + "2)");
  EXPECT_THAT(ci(), exits(1, "+100.0%"));
}

TEST_F(PullRequest, TheBaseReadsItsOwnData) {
  write("project/bench", R"(#!/bin/sh
[ "${1%=*}" = --benchmark_out ] || exec echo a
echo "{\"benchmarks\": [{\"name\": \"a\", \"real_time\": $(cat input.dat)}]}" >"${1#*=}"
)");
  fs::permissions(path("project/bench"), fs::perms::owner_all);
  describe_programs(
      "", "configure_file(input.dat input.dat COPYONLY)\nkernelgate_add_benchmark(script PROGRAM bench)");
  commit();
  write("project/input.dat", "2");
  EXPECT_THAT(ci(), exits(1, "+100.0%"));
}

TEST_F(PullRequest, TheBaseHasItsOwnCopyOfAnIncludedOrInheritedPreset) {
  const auto preset = [&](const char* flags) {
    write(
        "project/more.json",
        fmt::format(
            R"({{"version": 6, "configurePresets": [{{"name": "p", "generator": "Ninja", "binaryDir": "build", "cacheVariables": {{"CMAKE_C_FLAGS": "{}"}}}}]}})",
            flags));
  };
  write("project/CMakePresets.json", R"({"version": 6, "include": ["more.json"]})");
  set_time("one", "FROM_THE_PRESET");
  preset("-DFROM_THE_PRESET=100.0");
  commit();
  preset("-DFROM_THE_PRESET=120.0");
  write("project/CMakeUserPresets.json",
        R"({"version": 6, "configurePresets": [{"name": "mine", "inherits": "p"}]})");
  EXPECT_THAT(ci("--base main --preset mine"), exits(1, "+20.0%"));
}

TEST_F(PullRequest, ASlowdownPassesWhenItIsRecordedWithAReason) {
  update();
  commit();
  set_time("one", "101.5");
  update("--reason 'bounds checks'");
  EXPECT_THAT(ci(), exits(0, "accepted in this change: bounds checks"));
  set_time("one", "105.0");
  EXPECT_THAT(ci(), exits(1, "against its baseline, which this change edits"));
  // A card without a baseline goes by the other's reason, as far as that was recorded.
  set_machine(R"({"gpus": [{"name": "Tesla T4"}]})");
  EXPECT_THAT(ci(), exits(0, "accepted in this change"));
  set_time("one", "130.0");
  EXPECT_THAT(ci(), exits(1, "+30.0%"));
}

TEST_F(PullRequest, ASlowBaseIsANoticeUntilTheChangeEditsThePolicy) {
  update();
  set_time("one", "108.0");
  commit();
  EXPECT_THAT(ci("--base main --all"), exits(0, "the runner or the base has moved: one/k"));
  write("project/baselines/policy.json", "{}");
  EXPECT_THAT(ci(), exits(1, "+8.0%"));
}

TEST_F(PullRequest, AnEarlierCommitJudgesWhenTheBaseDoesNotBuild) {
  set_time("one", "not C");
  commit();
  set_time("one", "102.0");
  EXPECT_THAT(ci(), AllOf(exits(1, "+2.0%"), exits(1, "so the earlier commit")));
  EXPECT_EQ(std::distance(fs::directory_iterator{path("cache/bases")}, {}), 1);
}

TEST_F(PullRequest, TheBaselineDecidesToThePairedToleranceWhenTheBaseDoesNotRun) {
  set_time("one", "(__builtin_trap(), 1.0)");
  commit();
  set_time("one", "100.0");
  EXPECT_THAT(ci(), exits(3, "The base cannot judge"));
  update();
  EXPECT_THAT(ci(), exits(0, "The base cannot judge"));
  set_time("one", "102.0");
  EXPECT_THAT(ci(), exits(3, "cannot rule out the paired tolerance of 1"));
}

TEST_F(PullRequest, WhatIsNewPassesAndWhatIsGoneNeedsAReason) {
  set_time("three", "5.0");
  describe_programs("one three");
  EXPECT_THAT(ci(), AllOf(exits(1, "The program two is missing"), exits(1, "1 new")));
  write(
      "project/baselines/policy.json",
      R"({"paired_tolerance": "1%", "reasons": [{"match": "two", "reason": "folded into three"}, {"match": "one/k", "reason": "renamed"}]})");
  EXPECT_THAT(ci(), exits(0, "Reason: folded into three"));
  set_time("one", "200.0", "one/renamed");
  EXPECT_THAT(ci(), exits(3, "No time of one was compared"));
}

TEST_F(PullRequest, TheCacheIsBoundedAndSurvivesAKillAndTwoJobs) {
  EXPECT_THAT(in_project("kernelgate ci --base main --verbose 2>log & until grep -q 'configuring commit' "
                         "log; do sleep 0.01; done; "
                         "kill -KILL $!; rm log; export KERNELGATE_BASE=main; build/bin/kernelgate run & "
                         "build/bin/kernelgate run && wait $!"),
              exits(0, "2 unchanged"));
  EXPECT_EQ(std::distance(fs::directory_iterator{path("cache/bases")}, {}), 1);
  commit();
  EXPECT_THAT(in_project("KERNELGATE_CACHE_BUILDS=1 kernelgate ci --base main"), exits(0));
  EXPECT_EQ(std::distance(fs::directory_iterator{path("cache/bases")}, {}), 1);
}

TEST_F(Project, AnotherCardIsPairedWithTheBaselinesCommitAndCanBeTakenIn) {
  start("");
  const auto on_card = [&](int series, double factor) {
    set_machine(h100_with("", fmt::format(R"("series": {}, "factors": {{"gemm": {}}},)", series, factor)));
  };
  const std::string run = "cmake build >/dev/null && kernelgate run --build build";
  on_card(0xA0, 1);
  ASSERT_THAT(in_project("kernelgate update --build build --yes && git add -A && git commit -qm baseline"),
              exits(0));
  on_card(0xA0, 1.03);
  EXPECT_THAT(in_project(run), exits(1));
  on_card(0xB0, 1.03);
  EXPECT_THAT(in_project(run),
              exits(0, "paired with the baseline's commit, because it read +3.0% on another card"));
  EXPECT_THAT(in_project("mv .git hidden; " + run + "; code=$?; mv hidden .git; exit $code"),
              exits(3, "nothing says whether the code changed"));
  on_card(0xB0, 1);
  EXPECT_THAT(in_project("sed -i s/200/206/ times.json; " + run), exits(1, "+3.0%  (+3.0 to +3.0)  slower"));

  on_card(0xB0, 1.03);
  ASSERT_THAT(
      in_project("git checkout -q times.json; git switch -q --detach HEAD~; git checkout -q main baselines; "
                 "git reset -q; cmake build; kernelgate update --build build --yes --add-card"),
      exits(0, "Wrote"));
  EXPECT_THAT(in_project("kernelgate review --against main"), exits(0, "takes in the card"));
  EXPECT_THAT(in_project(run), exits(0, "this card's own time is +3.0%"));
  on_card(0xC0, 1.03);
  EXPECT_THAT(in_project(run), exits(0, "cards of this model differ by 3.0%"));
  on_card(0xA0, 1.03);
  EXPECT_THAT(in_project(run), exits(1));
}

}  // namespace
