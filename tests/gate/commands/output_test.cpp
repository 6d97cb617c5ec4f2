// What `kernelgate ci` prints, and what it leaves when it is stopped.
#include "gate/commands/pull_request.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Screen : public PullRequest {};

TEST_F(Screen, HoldsOneVerdictAndLeavesTheRestToTheLog) {
  describe_programs("one two", "foreach(i RANGE 40)\nadd_test(NAME plain${i} COMMAND true)\nendforeach()");
  const Exit green = ci();
  EXPECT_THAT(green, AllOf(exits(0, "2 unchanged"), Not(exits(0, "perf.one")), Not(exits(0, "Building C"))));
  EXPECT_LE(lines_of(green.output).size(), 20U);
  EXPECT_THAT(read("project/build/kernelgate/ci.log"),
              AllOf(HasSubstr("Configuring done"), HasSubstr("Building C"), HasSubstr("plain40")));
  set_time("two", "110.0");
  const Exit red = ci();
  EXPECT_THAT(red, exits(1, "benchmark      base       now"));
  EXPECT_LE(lines_of(red.output).size(), 30U);
  const Exit verbose = ci("--base main --verbose");
  EXPECT_THAT(verbose, AllOf(exits(1, "plain40"), exits(1, "so not run: perf.one")));
  EXPECT_EQ(verbose.output.find("FAIL:"), verbose.output.rfind("FAIL:"));
  const Exit folded = in_project("GITHUB_ACTIONS=true kernelgate ci --base main");
  EXPECT_THAT(folded.output, testing::MatchesRegex("::group::.*plain40.*\n::endgroup::\n.*two/k.*FAIL: .*"));
}

TEST_F(Screen, ShowsTheErrorOfABuildOrATestAmongMuchElse) {
  describe_programs(
      "one two",
      R"(add_test(NAME loud COMMAND sh -c "seq 500; echo 'x.py:3: Error: 2 is not 3'; seq 500; exit 1"))");
  set_time("two", "110.0");
  const Exit test = ci();
  EXPECT_THAT(test, AllOf(exits(1, "x.py:3: Error: 2 is not 3"), Not(exits(1, "499"))));
  EXPECT_THAT(test.output.substr(test.output.find("Next:")), HasSubstr("failed tests"));
  write("project/one.h", "#warning one\n#warning two\nint x = missing;\n");
  const Exit build = ci();
  EXPECT_THAT(build,
              AllOf(exits(1, "one.h:3:9: error: "), exits(1, "int x = missing;"), Not(exits(1, "warning"))));
  EXPECT_LE(lines_of(build.output).size(), 30U);
}

TEST_F(Screen, TellsWhatAStoppedRunHadFoundAndIsNeverGreen) {
  describe_programs("one two", R"(add_test(NAME hangs COMMAND sh -c "touch $HERE/hanging; sleep 60")
set_tests_properties(hangs PROPERTIES DEPENDS "perf.one;perf.two"))");
  const auto stopped_by = [&](const std::string& signal) {
    return in_project(
        "rm -f ../hanging; kernelgate ci --base main --all --json ../v.json & "
        "until [ -e ../hanging ]; do sleep 0.02; done; kill -" +
        signal + " $!; wait $!; cat ../v.json");
  };
  for (const char* signal : {"TERM", "KILL"}) EXPECT_THAT(stopped_by(signal), exits(0, R"("exit_code": 3)"));
  set_time("two", "110.0");
  EXPECT_THAT(stopped_by("TERM"),
              AllOf(exits(0, "+10.0%"), exits(0, "stopped before its end"), exits(0, R"("exit_code": 1)")));
  EXPECT_EQ(summary().effect(), Effect::fail);
}

TEST_F(Runner, AStoppedProgramKeepsItsPairsButFailsNoneOfThem) {
  // Its fourth process hangs.
  write(
      "slow",
      "echo >> ran; [ $(wc -l < ran) = 4 ] && { touch $HERE/hanging; sleep 60; }; echo name,value,unit > $1; "
      "echo b,300,us >> $1");
  EXPECT_THAT(
      shell(
          R"(kernelgate paired --base-command "printf 'name,value,unit\nb,100,us' > {out}" --command "sh slow {out}" --json v.json &
                       until [ -e hanging ]; do sleep 0.02; done; kill $!; wait $!; cat v.json)"),
      AllOf(exits(0, "+200.0%"), exits(0, "NO VERDICT"), exits(0, R"("exit_code": 3)")));
}

}  // namespace
