// Runners as clouds and clusters set them up.
#include "gate/commands/runner.hpp"
#include "measure/card_slots.hpp"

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

}  // namespace
