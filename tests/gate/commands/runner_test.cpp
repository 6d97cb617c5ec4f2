// The commands that use a GPU, against the fake driver and the fake benchmark.
#include "gate/commands/runner.hpp"
#include <fmt/format.h>

namespace {

using namespace support;

TEST_F(Runner, TheMessageForNoBaselineRecordsOne) {
  EXPECT_THAT(gate("run"), exits(3, "update --build build --yes"));
  EXPECT_THAT(gate("update"), exits(3, "not accepted"));
  EXPECT_FALSE(fs::exists(path("baselines")));
  EXPECT_THAT(shell("$(kernelgate run --build build | sed -n 's/^Next: Record one: //p')"), exits(0));
  plan(R"("a[1]+": [101], "b": [200])");
  EXPECT_THAT(shell("BENCHMARK_FILTER=nothing kernelgate run --build build"), exits(0, "2 ok"));
  EXPECT_EQ(lines_of(read("build/plan.log")), std::vector(4, kCard0 + " a[1]+ b"));
}

TEST_F(Runner, MeasuresOnlySuspectsAgainAndWithinABound) {
  record_baseline();
  plan(R"("a[1]+": [ 130, 100 ], "b": [200])");
  EXPECT_THAT(gate("run"), exits(0));
  EXPECT_EQ(processes(), 14);
  EXPECT_THAT(read("build/plan.log"), testing::EndsWith(" a[1]+\n"));

  plan(R"("a[1]+": [ 102, 105, 100, 105 ], "b": [200])");
  EXPECT_THAT(gate("run"), exits(1, "slower"));

  plan(R"("a[1]+": [ 150, 70, 130, 80, 120 ], "b": [200])");
  EXPECT_THAT(shell("KERNELGATE_BUDGET_SECONDS=0 kernelgate run --build build"), exits(3, "could hide"));
  EXPECT_EQ(processes(), 4);
}

TEST_F(Runner, AProgramThatCrashesHangsOrWritesNothingFails) {
  limit_seconds(2);
  for (const auto& [ending, words] : {std::pair{"crash", "killed by signal 6"},
                                      {"hang", "did not end within 2 s"},
                                      {"silent", "measured nothing"}}) {
    plan(R"("a": [100])", ending);
    EXPECT_THAT(gate("run"), exits(1, words));
  }
}

TEST_F(Runner, ASubsetMustBeAskedForAndMatchSomething) {
  record_baseline();
  EXPECT_THAT(gate("run --filter 'a*'"), exits(0, "PASS (partial): 1 benchmark "));
  EXPECT_THAT(gate("run --filter c"), exits(2, "matches no benchmark"));
  EXPECT_THAT(gate("run q"), exits(2, "the build has p"));
}

TEST_F(Runner, PreflightNamesWhatItExpectedAndWhatItFound) {
  make_build("build", R"("gpu": "t4")");
  EXPECT_THAT(gate("preflight"), exits(3, "Expected the GPU of the t4 preset, found NVIDIA H100 80GB HBM3"));
  make_build("build", R"("gpu": "t4", "allow_newer_gpu": true)");
  EXPECT_THAT(gate("preflight"), exits(0, "not its times"));
  EXPECT_THAT(gate("run"), exits(3, "-L correctness"));

  make_build("build", R"("gpu": "l4")");
  set_machine(R"({"gpus": [{"name": "NVIDIA L40S", "capability": 89}]})");
  EXPECT_THAT(gate("preflight"), exits(3, "found NVIDIA L40S"));
  set_machine(R"({"cuda_status": 100})");
  EXPECT_THAT(gate("preflight"), exits(3, "found no GPU (cuInit failed with CUDA_ERROR_NO_DEVICE"));
}

TEST_F(Runner, ABrokenDriverGetsARemedy) {
  set_machine(R"({"hangs": true})");
  EXPECT_THAT(shell("KERNELGATE_PROBE_SECONDS=0.2 kernelgate preflight --build build"),
              exits(3, "may be hung"));
  for (const char* mismatch : {R"("cuda_status": 803,)", R"("nvml_status": 18,)"}) {
    set_machine(h100_with("", mismatch));
    EXPECT_THAT(gate("preflight"), exits(3, "Reboot the runner"));
  }
  set_machine(h100_with("", R"("cuda_level": 12040,)"));
  EXPECT_THAT(gate("preflight"), exits(3, "the driver runs CUDA 12.4 at most"));
}

TEST_F(Runner, DoctorJudgesTheCardsState) {
  EXPECT_THAT(gate("doctor"), exits(0, "gpu_power_limit_w: 700"));
  for (const auto& [state, code, words] : std::vector<std::tuple<std::string, int, std::string>>{
           {R"(, "throttle": 4)", 0, "power cap"},
           {R"(, "throttle": 64)", 3, "hardware thermal slowdown"},
           {R"(, "processes": 2)", 3, "2 other processes"},
           {R"(, "processes": 0, "utilization": 80)", 3, "80% busy"},
           {R"(, "mig": "1g.10gb")", 0, "gpu_mig_profile: 1g.10gb"}}) {
    set_machine(h100_with(state));
    EXPECT_THAT(gate("doctor"), exits(code, words));
  }
  set_machine(h100_with("", R"("nvml_status": 9,)"));
  const kg::gate::Exit without_nvml = gate("doctor");
  EXPECT_THAT(without_nvml, exits(0, "NVML does not answer"));
  EXPECT_THAT(without_nvml.output, Not(HasSubstr("gpu_power_limit_w")));
}

TEST_F(Runner, AnotherUserOfTheCardTakesTheBlameAndBlocksAnUpdate) {
  record_baseline();
  set_machine(h100_with(R"(, "processes": 1)"));
  EXPECT_THAT(gate("run"), exits(0, "Another process"));
  plan(R"("a[1]+": [105], "b": [200])");
  EXPECT_THAT(gate("run"), exits(3, "slower, but 1 other process is using the GPU"));
  EXPECT_THAT(gate("update --yes --reason slower"), exits(3, "not fit"));
}

TEST_F(Runner, ACardIsLockedAcrossProcesses) {
  const std::string holding =
      "KERNELGATE_LOCK_SECONDS=0.1 flock --shared kernelgate-" + kCard0 + ".lock kernelgate ";
  EXPECT_THAT(shell(holding + "run --build build"), exits(3, "Another kernelgate has held"));
  EXPECT_EQ(processes(), 0);
  EXPECT_THAT(shell(holding + "test --build build --program fake_gtest --filter Fake.Passes"), exits(0));
}

TEST_F(Runner, TestsSpreadOverTheCardsThatSuit) {
  set_machine(R"({"gpus": [{"name": "NVIDIA H100"}, {"name": "NVIDIA H100"}, {"name": "Tesla T4"}]})");
  const std::string test = "kernelgate test --build build --program fake_gtest --filter Fake.Passes --name t";
  const auto holding = [](const std::string& card) { return "flock build/kernelgate/slots/" + card + "-0 "; };
  EXPECT_THAT(shell("kernelgate preflight --build build && " + test), exits(0, "sees " + kCard0 + "\n"));
  EXPECT_THAT(shell(holding(kCard0) + test), exits(0, "sees " + kCard1 + "\n"));
  EXPECT_THAT(shell(holding(kCard0) + holding(kCard1) + test), exits(0, "sees " + kCard0 + "\n"));
  EXPECT_THAT(shell(test + " --all-gpus"), exits(0, "sees " + kCard0 + "," + kCard1 + "\n"));
}

TEST_F(Runner, ATestPassesOnlyWithProofThatItRan) {
  const std::string test = "kernelgate test --build build --program fake_gtest --filter ";
  EXPECT_THAT(shell("GTEST_TOTAL_SHARDS=9 GTEST_SHARD_INDEX=8 GTEST_REPEAT=0 " + test + "Fake.Passes"),
              exits(0, "sees"));
  EXPECT_THAT(shell(test + "Fake.DeclaresASkip"), exits(77, "needs two GPUs"));
  EXPECT_THAT(shell(test + "Fake.Skips"), exits(1, "without a declared reason"));
  EXPECT_THAT(shell(test + "Fake.Typo"), exits(1, "No test ran"));
  EXPECT_THAT(shell(test + "Fake.ExitsEarly"), exits(1, "No test ran"));
  EXPECT_THAT(shell(test + "BrokenSuite.NeverRuns"), exits(1));
  EXPECT_THAT(shell("FAKE_GLOBAL_SKIP=1 " + test + "Fake.Passes"), exits(1));
  EXPECT_THAT(shell(test + "Fake.Fails --name t/1"), exits(1));
  EXPECT_THAT(gate("summary"), exits(0, "the planted failure"));
}

TEST_F(Runner, TheSummarysNextStepIsThatOfWhatFailed) {
  record_baseline();
  plan(R"("b": [300])");
  EXPECT_THAT(gate("test --program fake_gtest --filter Fake.Passes --name a"), exits(0));
  EXPECT_THAT(gate("run --name perf"), exits(1));
  EXPECT_THAT(gate("summary"), exits(0, "Next: Fix the slowdown"));
}

TEST_F(Runner, TheSanitizerMustGiveItsCleanSummary) {
  const auto sanitized = [&](const std::string& ending) {
    write("tools/compute-sanitizer", "#!/bin/sh\n[ $1 = --version ] && exit\nshift 14; \"$@\"; " + ending);
    return shell(
        "chmod +x tools/*; PATH=$HERE/tools:$PATH kernelgate test --build build --program fake_gtest "
        "--filter Fake.Passes --sanitizer memcheck");
  };
  EXPECT_THAT(sanitized("echo ERROR SUMMARY: 0 errors"), exits(0));
  EXPECT_THAT(sanitized("echo ERROR SUMMARY: 10 errors"), exits(1, "no clean summary"));
  EXPECT_THAT(sanitized("echo ERROR SUMMARY: 0 errors; exit 86"), exits(1, "memcheck found errors"));
}

TEST_F(Runner, AnUpdateNeedsCorrectKernels) {
  write("wrong", "scale.GuardsItsIndices failed");
  EXPECT_THAT(gate("update --yes"), exits(1, "GuardsItsIndices failed"));
  EXPECT_EQ(processes(), 0);
}

TEST_F(Runner, AnUpdateDoesNotOverwriteAChangeMadeMeanwhile) {
  record_baseline();
  plan(R"("a[1]+": [50], "b": [200])");
  // The answer to the question comes only after the file has changed.
  EXPECT_THAT(
      shell(
          R"(touch out; (until grep -q y/N out; do sleep 0.05; done; echo >> baselines/h100/p.json; echo y) |
                       timeout 60 script -qefc 'kernelgate update --build build' out)"),
      exits(2, "something else changed it"));
  EXPECT_THAT(read("baselines/h100/p.json"), Not(HasSubstr("50.0")));
}

TEST_F(Runner, BaselinesForTwoDriversAndTwoPowerLimitsStandSideBySide) {
  record_baseline();
  const std::string first = read("machine.json");
  set_machine(h100_with("", R"("driver": "590.2", "factors": {"b": 1.06},)"));
  EXPECT_THAT(gate("run"), exits(3, "driver_version 580.1 -> 590.2"));
  EXPECT_THAT(gate("update --yes --beside --reason driver"),
              exits(0, "baselines/h100/driver-590.2-cuda-13.0.88/p.json"));
  EXPECT_THAT(gate("run"), exits(0, "2 ok"));

  set_machine(h100_with(R"(, "milliwatts": 350000)", R"("factors": {"b": 2},)"));
  fs::remove_all(path("baselines/h100/driver-590.2-cuda-13.0.88"));
  EXPECT_THAT(gate("run"), exits(3, "gpu_power_limit_w 700 -> 350"));
  EXPECT_THAT(gate("update --yes"), exits(0, "350w/p.json"));
  EXPECT_THAT(gate("run"), exits(0, "2 ok"));
  set_machine(first);
  EXPECT_THAT(gate("run"), exits(0, "2 ok"));
}

TEST_F(Runner, PairedNeedsNoBaseline) {
  make_build("base");
  plan(R"("a[1]+": [100], "b": [200])", "", "base");
  EXPECT_THAT(gate("paired --base base --tolerance 0.5%"), exits(0, "2 ok"));
  plan(R"("a[1]+": [101], "b": [200])");
  EXPECT_THAT(gate("paired --base base --tolerance 0.5%"), exits(1, "+1.0%"));
  plan(R"("b": [200])", "crash", "base");
  EXPECT_THAT(gate("paired --base base"), exits(3, "In the base build"));
  EXPECT_THAT(gate("paired"), exits(2));
}

TEST_F(Runner, AnUpdateTakesMoreProcessesOnANoisyCard) {
  record_baseline();
  EXPECT_EQ(processes(), 5);
  plan(R"("a[1]+": [98, 102, 97, 103, 100, 99, 101, 100], "b": [200])");
  EXPECT_THAT(gate("update --yes"), exits(0, "for the noise in 1 program"));
  EXPECT_GT(processes(), 5);
}

TEST_F(Runner, CalibratesLive) {
  plan(R"("a[1]+": [ 100, 104, 97, 102, 95, 103 ], "b": [200])");
  EXPECT_THAT(gate("calibrate --runs 6"),
              exits(0, R"({"gpus": ["h100"], "match": "a[1]+", "tolerance": "14.5%"})"));
}

TEST_F(Runner, AnNvBenchProgramIsGatedUnchanged) {
  write("nvbench", R"([ "$1" = --json ] && sed "$EDIT" "$DATA/recordings/nvbench/same-1.json" > "$2")");
  write("build/kernelgate/suite.json",
        fmt::format(R"({{"format": 1, "gpu": "native", "source_dir": "{0}", "ctest": "true",
      "programs": [{{"name": "p", "command": ["sh", "{0}nvbench"], "baselines": "{0}baselines", "nvbench": true}}]}})",
                    path("")));
  record_baseline();
  EXPECT_THAT(gate("run"), exits(0, "9 ok"));
  EXPECT_THAT(shell("EDIT=s/3.6002461122857528e-06/9e-06/ kernelgate run --build build"),
              exits(1, "1 slower"));
}

TEST_F(Runner, TheResourceGateBlocksOnlyWithItsOwnCompiler) {
  const auto compile = [&](const std::string& nvcc, int spill_bytes) {
    write("k.cu.o.ptxas", fmt::format("ptxas info    : Compiling entry function '_Z4gemmPf' for 'sm_75'\n"
                                      "ptxas info    : Function properties for _Z4gemmPf\n"
                                      "    0 bytes stack frame, {} bytes spill stores, 0 bytes spill loads\n"
                                      "ptxas info    : Used 64 registers\n",
                                      spill_bytes));
    write("build/kernelgate/suite.json",
          fmt::format(R"({{"format": 1, "gpu": "none", "source_dir": "{0}", "toolkit_version": "{1}",
        "resource_baselines": "{0}baselines", "objects": ["{2}"]}})",
                      path(""), nvcc, write("k.cu.o", "")));
  };
  compile("13.0.88", 0);
  EXPECT_THAT(gate("resources --update"), exits(0, "Wrote baselines/resources/sm_75-nvcc-13.0.json"));
  compile("13.1.1", 8);
  EXPECT_THAT(gate("resources"), exits(0, "gemm on sm_75: it now spills"));
  compile("13.0.48", 8);
  EXPECT_THAT(gate("resources"), exits(1, "gemm on sm_75: it now spills (spill bytes 0 -> 8)"));
  EXPECT_THAT(gate("resources --update"), exits(1, "--reason"));
  EXPECT_THAT(gate("resources --update --reason unrolled"), exits(0));
  EXPECT_THAT(gate("resources"), exits(0));
  write("k.cu.o.ptxas", "");
  EXPECT_THAT(gate("resources"), exits(2, "no compiled kernel"));
}

TEST_F(Runner, AuditFindsOrphansAndTypos) {
  record_baseline();
  EXPECT_THAT(gate("audit"), exits(0));
  EXPECT_THAT(shell("cp baselines/h100/p.json baselines/h100/gone.json; kernelgate audit --build build"),
              exits(1, "gone is missing"));
  write("baselines/policy.json", "{\"benchmarks\": [\n{\"match\": \"c*\"}]}");
  EXPECT_THAT(gate("audit"), exits(2, R"(policy.json:2: the pattern "c*")"));
}

}  // namespace
