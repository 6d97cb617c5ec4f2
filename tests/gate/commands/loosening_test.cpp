// A change cannot loosen its own gate without a reason.
#include "gate/commands/checkout.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class OwnGate : public Checkout {
 protected:
  void set_presets(const std::string& more) const {
    write(
        "project/CMakePresets.json",
        R"({"version": 6, "configurePresets": [{"name": "p", "generator": "Ninja", "binaryDir": "build"}], "testPresets": [)"
        R"({"name": "p", "configurePreset": "p", "inherits": "parent"}, {"name": "parent", "hidden": true)" +
            more + "}]}");
  }
  void give_reason(const std::string& name, const std::string& more = "") const {
    write("project/baselines/policy.json",
          "{" + more + R"("reasons": [{"match": ")" + name + R"(", "reason": "agreed"}]})");
  }
};

auto needs_a_reason(const std::string& words) {
  return AllOf(exits(1, words), exits(1, "No reason is recorded"));
}

TEST_F(OwnGate, KeepsItsPolicy) {
  write("project/baselines/policy.json", R"({"paired_tolerance": "1%"})");
  commit();
  write("project/baselines/policy.json", R"({"paired_tolerance": "200%"})");
  EXPECT_THAT(ci(), needs_a_reason("its paired tolerance goes from 1"));
  EXPECT_THAT(run("KERNELGATE_BASE=main ctest --test-dir build"), exits(8, "No reason is recorded"));
  give_reason("*", R"("paired_tolerance": "200%", )");
  EXPECT_THAT(ci(), exits(0, "Reason: agreed"));
  prepare("git checkout -q baselines");
  declare("", "PROGRAM bench.sh BASELINES elsewhere");
  EXPECT_THAT(ci(), needs_a_reason("its paired tolerance goes from 1"));
  EXPECT_THAT(run("git mv baselines elsewhere && kernelgate ci --base main"), exits(0));
}

TEST_F(OwnGate, KeepsItsProgramsDefinitions) {
  commit();
  declare("", "PROGRAM bench.sh ARGS --elements=50");
  EXPECT_THAT(ci(), needs_a_reason("user: its arguments change"));
  for (const auto& [property, words] : {std::pair{"WORKING_DIRECTORY /", "its working folder changes"},
                                        {"DISABLED ON", "perf.user: it no longer runs"},
                                        {"LABELS nightly", "perf.user: it no longer runs"},
                                        {"ENVIRONMENT N=2", "its environment changes in N"}}) {
    declare(fmt::format("set_tests_properties(perf.user PROPERTIES {})", property));
    EXPECT_THAT(ci(), needs_a_reason(words));
  }
  give_reason("user");
  EXPECT_THAT(ci(), exits(0, "Reason: agreed"));
}

TEST_F(OwnGate, JudgesWhatAnEnvironmentCosts) {
  set_time("$((100 * ${N:-1}))");
  commit();
  declare("set_tests_properties(perf.user PROPERTIES ENVIRONMENT N=2)");
  give_reason("user");
  EXPECT_THAT(ci(), is_twice_as_slow());
}

TEST_F(OwnGate, KeepsItsTestPreset) {
  declare("add_test(NAME plain COMMAND true)");
  set_presets(R"(, "filter": {"exclude": {"label": "slow"}})");
  commit();
  const std::string options = "--base main --preset p";
  set_presets(R"(, "environment": {"SYNC": "1"})");
  EXPECT_THAT(ci(options), needs_a_reason("its environment changes in SYNC"));
  set_presets(R"(, "filter": {"exclude": {"name": "perf"}})");
  EXPECT_THAT(ci(options), needs_a_reason("its filter now leaves out perf.user"));
  prepare("git checkout -q .");
  declare("add_test(NAME plain COMMAND true)\nset_tests_properties(plain PROPERTIES LABELS slow)");
  EXPECT_THAT(ci(options), needs_a_reason("its filter now leaves out plain"));
}

TEST_F(OwnGate, RunsAProgramAlikeUnderEveryCommand) {
  declare("add_subdirectory(perf)", "");
  write("project/perf/CMakeLists.txt",
        "kernelgate_add_benchmark(user PROGRAM ../bench.sh)\nset_tests_properties(perf.user PROPERTIES "
        "WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT A=1 ENVIRONMENT_MODIFICATION "
        "B=string_append:0)");
  write("project/perf/digit", "5");
  set_presets(R"(, "environment": {"B": "$env{C}", "C": "2"})");
  set_time("$A$B$(cat digit)");
  prepare("sed -i '1a : ${A:?}' bench.sh && commit && kernelgate update --preset p --yes && commit");
  for (const std::string command : {"kernelgate ci --preset p", "kernelgate run --build build",
                                    "kernelgate paired --build build --commit main", "ctest --test-dir build",
                                    "kernelgate ci --preset p --base main --all"})
    EXPECT_THAT(run("rm -r build/kernelgate/results; " + command + " && cat build/kernelgate/results/user/*"),
                exits(0, ": 1205}"))
        << command;
  EXPECT_THAT(run("kernelgate audit --build build"), exits(0));
}

TEST_F(OwnGate, ReportsNoSecret) {
  declare(
      "set(HUB_TOKEN $ENV{HUB_TOKEN} CACHE STRING \"\")\nset(MIRROR $ENV{MIRROR} CACHE STRING \"\")\n"
      "kernelgate_add_benchmark(user PROGRAM bench.sh ARGS --token=${HUB_TOKEN})",
      "");
  prepare(
      "commit && HUB_TOKEN=made-up-5f2a MIRROR=unnamed-5f2a cmake -B build -G Ninja && echo 'echo $1; exit "
      "1' >>bench.sh");
  EXPECT_THAT(ci("--base main --markdown ../r.md --html ../r.html --junit ../r.xml"),
              AllOf(exits(1, "--token=***"), exits(1, "HUB_TOKEN, MIRROR")));
  EXPECT_THAT(run("grep -rl 5f2a ../r.* build/kernelgate/verdict*").output, "");
}

TEST_F(OwnGate, BisectsAHangAndKeepsNoOldResults) {
  declare("", "PROGRAM bench.sh TIMEOUT 2");
  prepare(
      "commit && cmake -B build -G Ninja && kernelgate update --build build --yes && sed -i '$i exec sleep "
      "60' bench.sh && git commit "
      "-qam spin && commit");
  EXPECT_THAT(run("kernelgate bisect --build build --good HEAD~2 --bad HEAD user"), exits(0, "(spin).\n"));
  EXPECT_THAT(run("kernelgate run --build build"), exits(1, "did not end"));
  EXPECT_FALSE(fs::exists(path("project/build/kernelgate/results/user")));
}

TEST_F(OwnGate, CannotHaveCTestSkipOrMisreadIt) {
  set_presets("");
  commit();
  set_presets(R"(, "execution": {"showOnly": "human"})");
  EXPECT_THAT(ci("--base main --preset p"), exits(3, "CTest did not run perf.user"));
  declare("set_tests_properties(perf.user PROPERTIES SKIP_RETURN_CODE 1)");
  EXPECT_THAT(run("cmake build && KERNELGATE_BASE=main ctest --test-dir build"),
              exits(8, "to read its outcome otherwise"));
}

TEST_F(OwnGate, MayPassAProgramItsCommit) {
  declare(
      "execute_process(COMMAND git rev-parse --short HEAD WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} "
      "OUTPUT_VARIABLE hash OUTPUT_STRIP_TRAILING_WHITESPACE)\n"
      "kernelgate_add_benchmark(user PROGRAM bench.sh ARGS --tag=g${hash} "
      "--benchmark_context=folder=${CMAKE_BINARY_DIR}${hash})",
      "");
  prepare("commit && commit");
  EXPECT_THAT(ci("--base HEAD~"), exits(0));
}

TEST_F(OwnGate, ReportsNoSecretOfAFailedStep) {
  declare(
      "set(hidden made-up-5f2a)\nadd_custom_target(data ALL sh -c \"echo "
      "https://host/x?access_token=other-5f2a; false ${hidden}\" VERBATIM)");
  EXPECT_THAT(ci("--markdown ../r.md"), exits(1, "does not build"));
  EXPECT_THAT(read("r.md"), AllOf(HasSubstr("access_token=***"), Not(HasSubstr("5f2a"))));
}

}  // namespace
