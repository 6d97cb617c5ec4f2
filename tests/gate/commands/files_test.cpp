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
  EXPECT_EQ(verdict["format"], 2);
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

TEST_F(Files, RecordKeepsBestTimesAndCardsUnlessDriftIsAccepted) {
  Json baseline = Json::parse(read("b.json"));
  baseline["benchmarks"]["a"]["cards"] = {{"other", 1.01}};
  write("b.json", baseline.dump());
  write("slower.json", result_json({{"a", 118}}));
  ASSERT_THAT(shell("kernelgate record --baseline b.json slow.json"), exits(0));
  EXPECT_THAT(shell("kernelgate record --baseline b.json slower.json"), exits(0, "--accept-drift"));
  const Json entry = Json::parse(read("b.json"))["benchmarks"]["a"];
  EXPECT_EQ(entry["best_us"], 100);
  EXPECT_EQ(entry.value("cards", Json{}), baseline["benchmarks"]["a"]["cards"]);
  EXPECT_THAT(shell("kernelgate compare --baseline b.json slower.json"), exits(1, "drifted 18"));
  EXPECT_THAT(shell("kernelgate record --baseline b.json slower.json --accept-drift"), exits(2, "--reason"));
  EXPECT_THAT(shell("kernelgate record --baseline b.json slower.json --accept-drift --reason wanted && "
                    "kernelgate compare --baseline b.json slower.json"),
              exits(0, "PASS"));
}

TEST_F(Files, ALackOfMemoryIsNamedAndNeverAborts) {
  Times times;
  for (int i = 0; i < 10'000; ++i) times[std::to_string(i)] = 100;
  write("many.json", result_json(times));
  ASSERT_THAT(shell("kernelgate record --baseline many-b.json many.json && "
                    "kernelgate compare --baseline many-b.json many.json --json v.json"),
              exits(0));
  int refusals = 0;
  for (int megabytes = 16; megabytes <= 48; megabytes += 8) {
    const std::string limited =
        "ulimit -c 0; ulimit -v " + std::to_string(megabytes) + "000; exec kernelgate ";
    if (!shell(limited + "--version").ok()) continue;
    for (const char* command : {"report v.json", "compare --baseline many-b.json many.json"}) {
      const kg::gate::Exit exit = shell(limited + command);
      EXPECT_THAT(exit, testing::AnyOf(exits(0, "PASS"), exits(2, "memory ran out"))) << megabytes;
      if (!exit.ok()) ++refusals;
    }
  }
  EXPECT_GT(refusals, 0);
}

// Results whose time depends on more than the code.
class Timers : public CommandTest {
 protected:
  void write_pytest(const std::string& timer, double seconds, const Json& extra_info = Json::object()) const {
    const Json test{{"fullname", "a"},
                    {"options", {{"timer", timer}}},
                    {"extra_info", extra_info},
                    {"stats", {{"median", seconds}}}};
    write("run.json", Json{{"benchmarks", {test}}}.dump());
  }
  // Versions before 1.8.4 do not name themselves.
  void write_threads(const std::string& version, double time) const {
    Json result{{"benchmarks",
                 {{{"name", "a/threads:4"}, {"threads", 4}, {"real_time", time}, {"time_unit", "us"}}}}};
    if (!version.empty()) result["context"]["library_version"] = version;
    write("run.json", result.dump());
  }
  void record() const { ASSERT_THAT(shell("kernelgate record --baseline b.json run.json"), exits(0)); }
  [[nodiscard]] kg::gate::Exit compare(const std::string& more = "") const {
    return shell("kernelgate compare --baseline b.json run.json " + more);
  }
};

TEST_F(Timers, OfPytestAreNeverComparedWithEachOther) {
  write_pytest("perf_counter", 2e-3);
  record();
  EXPECT_THAT(compare(), exits(0));
  write_pytest("process_time", 3e-5);
  EXPECT_THAT(compare(), exits(1, "now timed on the host by process_time"));
  record();
  EXPECT_THAT(compare(), exits(0));
  write_pytest("perf_counter", 2e-3);
  record();
  EXPECT_THAT(compare(), exits(0));
}

TEST_F(Timers, ThatABaselineDoesNotRecordStillJudge) {
  write(
      "b.json",
      R"({"format": 1, "kind": "baseline", "benchmarks": {"a": {"runs_us": [2000], "mode": "on the host"}}})");
  for (const auto& [timer, seconds, code] : {std::tuple{"perf_counter", 1e-3, 0},
                                             {"synchronised", 2e-3, 0},
                                             {"synchronised", 3e-3, 1},
                                             {"process_time", 3e-5, 3}}) {
    write_pytest(timer, seconds);
    EXPECT_THAT(compare(), exits(code)) << timer;
  }
  write("b.json", R"({"format": 1, "kind": "baseline", "benchmarks": {"a/threads:4": {"runs_us": [100]}}})");
  for (const auto& [version, time, code] : {std::tuple{"", 100, 0},
                                            {"v1.9.5", 100, 0},
                                            {"", 400, 1},
                                            {"v1.9.5", 150, 1},
                                            {"v1.9.5", 400, 3},
                                            {"", 25, 3}}) {
    write_threads(version, time);
    EXPECT_THAT(compare(), exits(code)) << version << ' ' << time;
  }
}

TEST_F(Timers, OfSeveralThreadsAreConvertedBetweenVersionsOfGoogleBenchmark) {
  write_threads("v1.8.5", 100);
  record();
  write_threads("v1.9.0", 440);
  EXPECT_THAT(compare(), exits(1, "+10.0%"));
  write_threads("1.10.0", 400);
  EXPECT_THAT(compare(), exits(0, "converted"));
  record();
  EXPECT_EQ(Json::parse(read("b.json"))["benchmarks"]["a/threads:4"]["best_us"], 400);
  write_threads("", 110);
  EXPECT_THAT(compare(), exits(1, "+10.0%"));
}

TEST_F(Timers, EveryNumberInPytestsExtraInfoIsACounter) {
  write("policy.json", R"({"budgets": [{"match": "*", "counter": "gpu_memory_mib", "at_most": 1000}]})");
  write_pytest("perf_counter", 2e-3, {{"gpu_memory_mib", 800}});
  record();
  for (const auto& [used, code] : {std::pair{900, 0}, {1500, 1}}) {
    write_pytest("perf_counter", 2e-3, {{"gpu_memory_mib", used}});
    EXPECT_THAT(compare("--policy policy.json"), exits(code));
  }
}

TEST_F(Files, AnotherToolsListOfBenchmarksIsRefusedAsSuch) {
  write("other.json", R"({"benchmarks": [{"name": "a", "uri": "t.py::a", "stats": {"median_ns": 5.0}}]})");
  EXPECT_THAT(shell("kernelgate compare --baseline b.json other.json"),
              exits(2, "pytest-codspeed's format is not read"));
  write("other.json", R"({"benchmarks": [{"metadata": {"name": "a"}, "runs": [{"values": [0.1]}]}]})");
  EXPECT_THAT(shell("kernelgate compare --baseline b.json other.json"),
              exits(2, "the format of its benchmarks is not read"));
}

}  // namespace
