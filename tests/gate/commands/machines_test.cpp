// Runners as clouds and clusters set them up.
#include "gate/commands/runner.hpp"
#include "measure/cards/card_slots.hpp"

namespace {

using namespace kg::gate;
using namespace support;

TEST_F(Runner, AnIdleT4WithoutPersistenceModeIsNotBusy) {
  make_build("build", R"("gpu": "t4")");
  const auto t4 = [&](int persistence, int load) {
    set_machine(fmt::format(
        R"({{"gpus": [{{"name": "Tesla T4", "processes": 0, "persistence": {}, "utilization": {}}}]}})",
        persistence, load));
    return gate("update --yes");
  };
  EXPECT_THAT(t4(1, 8), exits(3, "8% busy"));
  EXPECT_THAT(t4(0, 40), exits(3, "40% busy"));
  EXPECT_THAT(t4(0, 8), exits(0, "Wrote baselines/t4/p.json"));
}

TEST_F(Runner, ADriverTooOldForTheKitIsNamed) {
  set_machine(h100_with("", R"("cuda_level": 12040,)"));
  const auto doctor = [&](bool uses_kit) {
    write(
        "build/kernelgate/suite.json",
        fmt::format(
            R"({{"format": 1, "gpu": "h100", "source_dir": ".", "toolkit_version": "12.6.85", "uses_kit": {}}})",
            uses_kit));
    return gate("doctor");
  };
  EXPECT_THAT(doctor(true), exits(3, "need a driver for CUDA 12.6, but the driver runs CUDA 12.4"));
  EXPECT_THAT(doctor(false), exits(0));
}

TEST(CardSlots, ACardWithMoreMemoryTakesMoreTestsAtOnce) {
  for (const auto& [mib, slots] : {std::pair{"15360", 4}, {"49152", 5}, {"143360", 8}})
    EXPECT_EQ(tests_at_once({.identity = {{"gpu_memory_mib", mib}}}), slots);
  EXPECT_EQ(tests_at_once({.exclusive = true}), 1);
}

TEST_F(Project, ItsOwnResourceGroupsAreLeftAlone) {
  start("add_test(NAME whole COMMAND true)\nset_tests_properties(whole PROPERTIES RESOURCE_GROUPS gpus:100)");
  EXPECT_THAT(in_project("ctest --test-dir build -R whole"), exits(0, "100% tests passed"));
}

TEST_F(Runner, ARunWithoutABaseNeedsNoCache) {
  EXPECT_THAT(
      shell("ln -s loop loop && KERNELGATE_CACHE=$HERE/loop/cache kernelgate update --build build --yes"),
      exits(0, "Wrote baselines/h100/p.json"));
}

TEST_F(Runner, AnExclusiveCardTakesOneTestAtATime) {
  set_machine(h100_with(R"(, "compute_mode": 3)"));
  const std::string test = "KERNELGATE_LOCK_SECONDS=0.1 flock --shared kernelgate-" + kCard0 +
                           ".lock kernelgate test --build build --program fake_gtest --filter Fake.Passes";
  EXPECT_THAT(shell(test), exits(3, "Another kernelgate has held"));
}

TEST_F(Runner, ACardWithoutAPresetWorksByItsName) {
  make_build("build", R"("gpu": "b200")");
  set_machine(R"({"gpus": [{"name": "NVIDIA B200", "capability": 100}]})");
  EXPECT_THAT(gate("update --yes"), exits(0, "Wrote baselines/nvidia-b200/p.json"));
  EXPECT_THAT(shell("kernelgate run --build build --json v.json && kernelgate report v.json --expect b200"),
              exits(0));
}

TEST_F(Runner, ANewerCardNeedsADriverThatCompilesTheToolkitsPtx) {
  write("build/kernelgate/suite.json", R"({"format": 1, "gpu": "a100", "allow_newer_gpu": true,
                                           "source_dir": ".", "toolkit_version": "12.8.93"})");
  const auto preflight = [&](int capability, int cuda_level) {
    set_machine(fmt::format(R"({{"cuda_level": {}, "gpus": [{{"name": "Newer", "capability": {}}}]}})",
                            cuda_level, capability));
    return gate("preflight");
  };
  EXPECT_THAT(preflight(90, 12060), exits(3, "PTX from CUDA 12.8.93, but the driver runs CUDA 12.6 at most"));
  EXPECT_THAT(preflight(90, 12080), exits(0));
  EXPECT_THAT(preflight(89, 12060), exits(0));
}

// Each stands for a container: it has a folder of locks to itself, and the host's driver.
TEST_F(Runner, GatesTakeTurnsOnACardThoughTheyShareNoFolder) {
  set_machine(R"({"gpus": [{"name": "NVIDIA H100"}, {"name": "NVIDIA H100"}]})");
  const auto test = [](const std::string& container, const std::string& options) {
    return fmt::format(
        "env -u KERNELGATE_LOCKED_GPU KERNELGATE_LOCK_DIR=$HERE/{0} KERNELGATE_LOCK_SECONDS=0.1 "
        "kernelgate test --build {0}/build --filter Fake.Passes {1}",
        container, options);
  };
  for (const char* build : {"one/build", "two/build"}) make_build(build);
  const auto while_held = [&](const std::string& first, const std::string& second) {
    write("holder",
          "#!/bin/sh\n" + second + " --program fake_gtest\necho second exits $?; exec fake_gtest \"$@\"");
    return shell("chmod +x holder; mkdir -p one two; " + test("one", first) + " --program ./holder");
  };
  EXPECT_THAT(while_held("--alone", test("two", "")), exits(0, "second exits 3"));
  EXPECT_THAT(while_held("", test("two", "--alone")), exits(0, "second exits 3"));
  EXPECT_THAT(while_held("--alone", test("two", "--alone")), exits(0, "Another kernelgate has held"));
  EXPECT_THAT(while_held("", test("two", "")), exits(0, "second exits 0"));
  const std::string other_card = "flock two/build/kernelgate/slots/" + kCard0 + "-0 ";
  EXPECT_THAT(while_held("--alone", other_card + test("two", "--alone")), exits(0, "second exits 0"));
}

TEST_F(Runner, ANativeBuildOfTheSuiteHasWgmmaOnHopper) {
  write("native.cmake", R"(include("$ENV{SOURCE}/gate/cmake/NativeArchitectures.cmake")
                           message("[${CMAKE_CUDA_ARCHITECTURES}]"))");
  const auto chosen = [&](const std::string& asked, const std::string& cards) {
    return shell(
        fmt::format("cmake -DCMAKE_CUDA_ARCHITECTURES={} '-DCMAKE_CUDA_ARCHITECTURES_NATIVE={}' "
                    "-P native.cmake",
                    asked, cards));
  };
  EXPECT_THAT(chosen("native", "90-real"), exits(0, "[90a-real]"));
  EXPECT_THAT(chosen("native", "75-real;90-real"), exits(0, "[75-real;90a-real]"));
  EXPECT_THAT(chosen("native", "89-real"), exits(0, "[native]"));
  EXPECT_THAT(chosen("75", "90-real"), exits(0, "[75]"));
}

TEST_F(Runner, FilesThatNameNoGpuAreJudgedOnlyOnTheSameHost) {
  const auto result = [&](const std::string& context, int time) {
    return write("run.json", fmt::format(R"({{"context": {{{}}}, "benchmarks": [
                                           {{"name": "a", "real_time": {}, "time_unit": "us"}}]}})",
                                         context, time));
  };
  const auto compare = [&](const std::string& context, int time) {
    return shell("kernelgate compare --baseline base.json " + result(context, time));
  };
  ASSERT_THAT(shell("kernelgate record --baseline base.json " + result(R"("host_name": "one")", 100)),
              exits(0));
  EXPECT_THAT(compare(R"("host_name": "one")", 100), exits(0));
  EXPECT_THAT(compare(R"("host_name": "one")", 300), exits(1));
  EXPECT_THAT(compare(R"("host_name": "two")", 50), exits(3, "the host is another: host_name one -> two"));
  EXPECT_THAT(compare(R"("host_name": "one", "gpu_name": "T4")", 50), exits(3, "the baseline names no GPU"));
  ASSERT_THAT(shell("rm base.json; kernelgate record --baseline base.json " +
                    result(R"("host_name": "one", "gpu_name": "T4")", 100)),
              exits(0));
  EXPECT_THAT(compare(R"("host_name": "two", "gpu_name": "T4")", 100), exits(0));
}

}  // namespace
