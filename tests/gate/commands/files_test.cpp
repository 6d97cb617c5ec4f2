// record, compare and report, as a user calls them.
#include "formats/json.hpp"
#include "gate/support.hpp"

namespace {

using namespace support;
using kg::gate::Json;

class Files : public CommandTest {
 protected:
  void SetUp() override {
    write("same.json", result_json({{"a/iterations:10", 100}}));
    write("slow.json", result_json({{"a", 110}}));
    ASSERT_THAT(shell("kernelgate record --baseline new/folder/b.json same.json && mv new/folder/b.json ."),
                exits(0, "warning: some times rest on only 1 run"));
  }
};

TEST_F(Files, CompareKeepsTheContract) {
  EXPECT_THAT(shell("kernelgate compare --baseline b.json same.json"), exits(0, "PASS"));
  EXPECT_THAT(shell("kernelgate compare --baseline none.json same.json"),
              exits(3, "kernelgate record --baseline none.json"));
  EXPECT_THAT(shell("kernelgate compare --baseline b.json slow.json --json v.json --markdown v.md --junit "
                    "v.xml --html v.html"),
              exits(1, "+10.0%"));
  const Json verdict = Json::parse(read("v.json"));
  EXPECT_EQ(verdict["format"], 1);
  EXPECT_EQ(verdict["verdict"], "fail");
  EXPECT_EQ(verdict["benchmarks"][0]["name"], "a");
  EXPECT_EQ(verdict["benchmarks"][0]["status"], "slower");
  EXPECT_DOUBLE_EQ(verdict["benchmarks"][0]["ratio"].get<double>(), 1.1);
  for (const char* report : {"v.md", "v.xml", "v.html"}) {
    EXPECT_THAT(read(report), HasSubstr("+10.0%")) << report;
  }
}

TEST_F(Files, BadUsageAndUnreadableFilesExitWithTwo) {
  for (const std::string arguments : {"", "frobnicate", "compare same.json", "compare --baseline b.json",
                                      "compare --baseline b.json same.json --jsn x"}) {
    EXPECT_THAT(shell("kernelgate " + arguments), exits(2)) << arguments;
  }
  EXPECT_THAT(shell("kernelgate compare --baseline b.json slow.json gone.json"),
              exits(2, "gone.json: cannot read it"));
  EXPECT_THAT(shell("kernelgate compare --baseline same.json slow.json"),
              exits(2, "same.json: not a KernelGate baseline"));
  EXPECT_THAT(shell("kernelgate compare --baseline b.json same.json --html b.json/x.html"),
              exits(2, "b.json"));
}

TEST_F(Files, AFailedRunLeavesNoEarlierPassBehind) {
  ASSERT_THAT(shell("kernelgate compare --baseline b.json same.json --json v.json"), exits(0));
  ASSERT_THAT(shell("kernelgate compare --baseline b.json gone.json --json v.json"), exits(2));
  EXPECT_EQ(Json::parse(read("v.json"))["verdict"], "fail");
}

TEST_F(Files, TwoHundredAndFiftySixRegressionsExitWithOne) {
  Times fast;
  Times slow;
  for (int i = 0; i < 256; ++i) slow[std::to_string(i)] = 2 * (fast[std::to_string(i)] = 100);
  write("fast.json", result_json(fast));
  write("slow.json", result_json(slow));
  EXPECT_THAT(
      shell(
          "kernelgate record --baseline b.json fast.json && kernelgate compare --baseline b.json slow.json"),
      exits(1, "256 slower"));
}

TEST_F(Files, NothingHarmsABaselineOrAResult) {
  const std::string before = read("b.json");
  write("t4.json", R"({"context": {"gpu_name": "Tesla T4"}, "benchmarks": [{"name": "a", "real_time": 1}]})");
  EXPECT_THAT(
      shell("kernelgate record --baseline b.json slow.json $DATA/edge-cases/benchmark-1.7.1-aborted.json"),
      exits(2, "cut off"));
  EXPECT_THAT(shell("kernelgate record --baseline b.json $DATA/edge-cases/benchmark-1.7.1.json"),
              exits(1, "launch failed"));
  EXPECT_THAT(shell("kernelgate record --baseline b.json t4.json $DATA/recordings/nvbench/same-1.json"),
              exits(2, "gpu_name Tesla T4 -> NVIDIA H100"));
  EXPECT_THAT(shell("kernelgate compare --baseline b.json slow.json --json ./b.json"),
              exits(2, "would overwrite"));
  EXPECT_THAT(shell("kernelgate compare --baseline other.json slow.json --html b.json"),
              exits(2, "would overwrite"));
  // A limit on file size fails the write as a full disk does.
  EXPECT_THAT(
      shell("ulimit -f 1; kernelgate record --baseline b.json $DATA/recordings/h100-card-a/same-?.json"),
      exits(2, "b.json: cannot write it"));
  EXPECT_EQ(read("b.json"), before);
  EXPECT_THAT(shell("ls").output, Not(HasSubstr(".tmp")));

  EXPECT_THAT(shell("kernelgate record --baseline same.json slow.json"), exits(2, "It was left as it is"));
  EXPECT_EQ(read("same.json"), result_json({{"a/iterations:10", 100}}));
}

TEST_F(Files, ANewerFormatIsRefusedByName) {
  write("b.json", R"({"format": 7, "entries": []})");
  EXPECT_THAT(shell("kernelgate compare --baseline b.json same.json"), exits(2, "b.json: it has format 7"));
  EXPECT_THAT(shell("kernelgate record --baseline b.json same.json"), exits(2, "format 7"));
  EXPECT_EQ(read("b.json"), R"({"format": 7, "entries": []})");
}

TEST_F(Files, KilledAndConcurrentWritersLeaveAWholeBaseline) {
  EXPECT_THAT(shell(R"(for delay in 0.001 0.003 0.005 0.008 0.012 0.02 0.05 9; do
      timeout -s KILL $delay kernelgate record --baseline b.json $DATA/recordings/h100-card-a/same-?.json &
      kernelgate record --baseline b.json same.json; wait
      kernelgate compare --baseline b.json same.json; [ $? -le 1 ] || exit 9
    done)"),
              exits(0));
}

TEST_F(Files, RecordingIsTheSameInAnyOrderAndLeavesThePolicyAlone) {
  write("policy.json", R"({"tolerance": "20%", "benchmarks": [{"match": "typo*"}]})");
  EXPECT_THAT(shell("kernelgate record --baseline x.json same.json slow.json && kernelgate record --baseline "
                    "y.json slow.json same.json && cmp x.json y.json"),
              exits(0));
  EXPECT_THAT(shell("kernelgate compare --baseline b.json slow.json --policy policy.json"),
              exits(0, R"(policy.json:1: the pattern "typo*" matches no benchmark)"));
}

TEST_F(Files, AProgramUnderAnotherNameMustBeNamed) {
  for (const std::string name : {"old", "new"})
    write(name + ".json",
          R"({"context": {"executable": ")" + name + R"("}, "benchmarks": [{"name": "a", "real_time": 1}]})");
  EXPECT_THAT(
      shell("kernelgate record --baseline b.json old.json; kernelgate compare --baseline b.json new.json"),
      exits(2, "add --program old"));
  EXPECT_THAT(shell("kernelgate compare --baseline b.json new.json --program old"), exits(0, "1 ok"));
}

TEST_F(Files, NvBenchResultsAreGated) {
  EXPECT_THAT(shell("cd $DATA/recordings/nvbench && kernelgate record --baseline $HERE/n.json same-1.json && "
                    "kernelgate compare --baseline $HERE/n.json same-2.json"),
              exits(0, "9 benchmarks (9 ok)"));
}

TEST_F(Files, ColourNeedsATerminalAndNoNoColor) {
  const std::string on_terminal =
      "TERM=xterm script -qec 'kernelgate compare --baseline b.json slow.json' /dev/null";
  EXPECT_THAT(shell("NO_COLOR= " + on_terminal), exits(1, "\x1B["));
  EXPECT_THAT(shell("NO_COLOR=1 " + on_terminal).output, Not(HasSubstr("\x1B[")));
  EXPECT_THAT(shell("kernelgate compare --baseline b.json slow.json").output, Not(HasSubstr("\x1B[")));
}

TEST_F(Files, AReportOfNothingOrOfADamagedVerdictIsNoPass) {
  ASSERT_THAT(shell("mkdir empty; kernelgate compare --baseline b.json same.json --json verdicts/v.json"),
              exits(0));
  EXPECT_THAT(shell("kernelgate report verdicts"), exits(0));
  EXPECT_THAT(shell("kernelgate report empty"), exits(3));
  EXPECT_THAT(shell("kernelgate report verdicts --expect t4"), exits(3, "No results came from t4"));
  EXPECT_THAT(shell("kernelgate report verdicts --problem 'the build broke'"), exits(1, "the build broke"));
  EXPECT_THAT(shell("head -c 50 verdicts/v.json > verdicts/w.json; kernelgate report verdicts"),
              exits(2, "w.json"));
}

TEST_F(Files, CalibratesFromRecordings) {
  EXPECT_THAT(shell("kernelgate calibrate --results $DATA/recordings/h100-card-a/same-*.json"),
              exits(0, "of 84 trials"));
}

}  // namespace
