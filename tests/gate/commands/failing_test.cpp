// When the runner fails or the gate is cancelled, the change gets no blame and nothing is left half done.
#include "gate/commands/runner.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Script : public Runner {
 protected:
  // Makes the build's program a shell script, which finds its result file's name in $out.
  void become(const std::string& script, bool nvbench = false) {
    write("program", "out=${2:-}; case $1 in --benchmark_out=*) out=${1#*=};; esac\n" + script);
    write("build/kernelgate/suite.json",
          fmt::format(R"({{"format": 1, "gpu": "h100", "source_dir": "{0}", "ctest": "true",
      "programs": [{{"name": "p", "command": ["sh", "{0}program"], "baselines": "{0}baselines", "nvbench": {1}}}]}})",
                      path(""), nvbench));
  }
};

TEST_F(Script, ACancelledRunLeavesNoProcessFolderOrEarlierPass) {
  for (const std::string signal : {"TERM", "KILL"}) {
    become("sleep 30 & echo $! >$HERE/grandchild; wait");
    write("v.json", "an earlier pass");
    EXPECT_THAT(
        shell(
            "rm -rf grandchild tmp; mkdir tmp; TMPDIR=$HERE/tmp kernelgate run --build build --json v.json & "
            "until [ -s grandchild ]; do sleep 0.02; done; kill -" +
            signal +
            " $!; wait $!; "
            "for i in $(seq 200); do grep -qs 'State:.[^Z]' /proc/$(cat grandchild)/status || exit 0; sleep "
            "0.02; done; exit 1"),
        exits(0))
        << signal;
    EXPECT_EQ(fs::exists(path("v.json")), signal == "TERM");
    EXPECT_TRUE(signal == "KILL" || parse_verdict(read("v.json"), "").effect() == Effect::undecided);
    EXPECT_TRUE(signal == "KILL" || fs::is_empty(path("tmp")));
  }
}

TEST_F(Runner, NoRoomForResultsIsNotTheChangesFault) {
  record_baseline();
  // A limit on file size fails the writes as a full disk does.
  become_large();
  EXPECT_THAT(shell("ulimit -f 1; kernelgate run --build build"), exits(3, "is full"));
}

TEST_F(Runner, AnUpdateIsWrittenWholeOrNotAtAll) {
  ASSERT_THAT(
      shell(
          R"(jq '.programs += [.programs[0] | .name = "q" | .command[1] += "2"]' build/kernelgate/suite.json >s &&
                       mv s build/kernelgate/suite.json && cp build/plan build/plan2)"),
      exits(0));
  record_baseline();
  const std::string before = read("baselines/h100/p.json");
  become_large();
  fs::rename(path("build/plan"), path("build/plan2"));
  plan(R"("a[1]+": [50], "b": [200])");
  EXPECT_THAT(shell("ulimit -f 16; kernelgate update --build build --yes"),
              AllOf(exits(2, "q.json: cannot write it"), exits(2, "Nothing was written")));
  EXPECT_EQ(read("baselines/h100/p.json"), before);
  EXPECT_EQ(files_in(path("baselines")).size(), 2U);
}

TEST_F(Runner, SuspectsWithVeryLongNamesAreConfirmed) {
  const auto times = [](int time) {
    std::vector<std::string> items;
    items.reserve(20);
    for (int i = 0; i < 20; ++i)
      items.push_back(fmt::format(R"("k{}{}": [{}])", i, std::string(7000, 'x'), time));
    return join(items);
  };
  plan(times(100));
  record_baseline();
  plan(times(102));
  EXPECT_THAT(gate("run"), exits(0, "20 ok"));
  EXPECT_GT(processes(), 1);
}

TEST_F(Script, AProgramThatSkipsEverythingCanBeRecordedAsThat) {
  become(
      R"(echo '{"benchmarks": [{"name": "a", "error_occurred": true, "error_message": "needs two GPUs"}]}' >$out)");
  EXPECT_THAT(gate("update --yes"), exits(1, "needs two GPUs"));
  write("baselines/policy.json", R"({"benchmarks": [{"match": "a", "skip_message": "needs * GPUs"}]})");
  record_baseline();
  EXPECT_THAT(gate("run"), exits(0, "1 skipped"));
}

TEST_F(Script, AThrottledNvBenchGivesNoVerdict) {
  become(R"(echo '{"benchmarks": [{"name": "a", "states": [{"name": "Device=0", "summaries": [
    {"tag": "nv/cold/sample_size", "data": [{"name": "value", "value": "0"}]}]}]}]}' >$out)",
         true);
  EXPECT_THAT(gate("run"), exits(3, "throttled"));
  EXPECT_THAT(gate("update --yes --reason hot"), exits(3, "Nothing was written"));
}

TEST_F(Runner, ReportsOutliveAClosedPipe) {
  become_large();
  record_baseline();
  EXPECT_THAT(
      shell("(sleep 0.2; kernelgate run --build build --json v.json) | true; kernelgate report v.json"),
      exits(0, "PASS"));
}

TEST_F(Runner, NoMessageStartsAWorkflowCommand) {
  write(
      "b.json",
      R"({"format": 1, "kind": "baseline", "benchmarks": {"a\n::warning::x ##[error]y": {"runs_us": []}}})");
  for (const char* arguments :
       {"compare --baseline b.json r.json", "run '--x\n::error::z'", "'\n::error::z'"}) {
    const Exit exit = shell(std::string{"kernelgate "} + arguments);
    EXPECT_THAT(exit, exits(2, ": :"));
    EXPECT_THAT(exit.output, AllOf(Not(testing::ContainsRegex("\n *::")), Not(HasSubstr("##["))));
  }
}

TEST_F(Runner, HugeInputIsRefusedWithinAMemoryLimit) {
  EXPECT_THAT(shell(R"((printf '{"context": {}, "x": ['; yes '0,' | head -n 2000001; echo '0]}') >big.json
                       ulimit -v 1000000; kernelgate compare --baseline none.json big.json)"),
              exits(2, "big.json: it holds more than the limit"));
}

}  // namespace
