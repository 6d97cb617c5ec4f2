// What can never take effect is refused.
#include "gate/commands/runner.hpp"

namespace {

using namespace kg::gate;
using namespace support;

std::string rule(const std::string& benchmark, const std::string& gpus) {
  return fmt::format(
      R"({{"rules": [{{"name": "r", "benchmark": "{}", "against": "b", "at_least": 1, "gpus": [{}]}}]}})",
      benchmark, gpus);
}

TEST_F(Runner, AGpuNameMustBeAbleToMatch) {
  for (const auto& [gpus, code, words] :
       std::vector<std::tuple<std::string, int, std::string>>{{R"("tesla-t4")", 2, R"(Write "t4")"},
                                                              {R"("h10")", 2, "no preset"},
                                                              {"", 2, "binds nowhere"},
                                                              {R"("nvidia-b200")", 0, "has no baselines"},
                                                              {R"("t4", "h*")", 0, "PASS"}}) {
    write("baselines/policy.json", rule("a[1]+", gpus));
    EXPECT_THAT(gate("audit"), exits(code, words));
  }
}

TEST_F(Runner, AFileThatNothingReadsIsNamed) {
  record_baseline();
  for (const std::string name : {"policy.jsonc", "Policy.json", "h100/policy.json"}) {
    write("baselines/" + name, "{}");
    EXPECT_THAT(gate("run"), exits(2, name + ": nothing reads it"));
    fs::remove(path("baselines/" + name));
  }
  for (const std::string name : {"p.json", "t4/p.json", "h100/p.JSON"}) {
    write("baselines/" + name, read("baselines/h100/p.json"));
    EXPECT_THAT(gate("audit"), exits(2, name));
    fs::remove(path("baselines/" + name));
  }
}

TEST_F(Runner, AnNvBenchProgramMutesTheAuditOnlyUntilItsFirstBaseline) {
  write("baselines/policy.json", rule("typo", R"("h100")"));
  const std::string as_nvbench =
      R"(sed -i 's/"name": "p",/"name": "p", "nvbench": true,/' build/kernelgate/suite.json; kernelgate audit --build build)";
  EXPECT_THAT(shell(as_nvbench), exits(0, R"(the rule names "typo")"));
  make_build("build");
  record_baseline();
  EXPECT_THAT(shell(as_nvbench), exits(2, R"(the rule names "typo")"));
}

TEST_F(Runner, AnOptionThatWouldBeIgnoredIsRefused) {
  EXPECT_THAT(gate("resources --reason why"), exits(2, "--update"));
  EXPECT_THAT(gate("calibrate --device 1"), exits(2, "--device needs --results"));
  EXPECT_THAT(shell("KERNELGATE_LOCK_SECONDS=soon kernelgate run --build build"),
              exits(2, "no number of seconds"));
}

TEST_F(Runner, OneDeviceOfAnNvBenchFileCanBePicked) {
  const auto state = [](int device, const char* seconds) {
    return fmt::format(
        R"({{"name": "Device={0}", "device": {0}, "summaries": [{{"tag": "nv/cold/time/gpu/mean", "data": [{{"name": "value", "value": "{1}"}}]}}]}})",
        device, seconds);
  };
  const auto file = [&](const char* second) {
    write(
        "n.json",
        fmt::format(
            R"({{"devices": [{{"id": 0, "name": "Tesla T4"}}, {{"id": 1, "name": "{}"}}], "benchmarks": [{{"name": "k", "states": [{}, {}]}}]}})",
            second, state(0, "1e-4"), state(1, "2e-4")));
  };
  file("NVIDIA L4");
  EXPECT_THAT(shell("kernelgate record --baseline b.json n.json"), exits(2, "--device"));
  EXPECT_THAT(shell("kernelgate record --baseline b.json n.json --device 2"),
              exits(2, "nothing in it ran on device 2"));
  EXPECT_THAT(shell("kernelgate record --baseline b.json n.json --device 0"), exits(0, "1 benchmark"));
  file("Tesla T4");
  EXPECT_THAT(shell("kernelgate compare --baseline b.json n.json"), exits(2, "--device"));
  EXPECT_THAT(shell("kernelgate compare --baseline b.json n.json --device 1"), exits(1, "+100.0%"));
}

}  // namespace
