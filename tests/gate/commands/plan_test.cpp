// Nothing that was not checked is green.
#include "gate/commands/runner.hpp"

namespace {

using namespace kg::gate;
using namespace support;

// What kernelgate_add_test would generate for the fake GoogleTest program.
const std::string kDiscovery = R"cmake(
file(WRITE ${CMAKE_BINARY_DIR}/fake.cmake "include($ENV{SOURCE}/gate/cmake/KernelGateDiscover.cmake)
  kernelgate_discover(NAME fake PROGRAM $ENV{BUILD}/bin/fake_gtest LABELS correctness
                      GATE $ENV{BUILD}/bin/kernelgate BUILD ${CMAKE_BINARY_DIR} TIMEOUT 9)")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_BINARY_DIR}/fake.cmake))cmake";

TEST_F(Project, DiscoveryKeepsEveryName) {
  start(kDiscovery);
  EXPECT_THAT(in_project("ctest --test-dir build -R Odd"), exits(0, "5 tests (5 passed)"));
  EXPECT_THAT(in_project("FAKE_ODD_FAILS=1 ctest --test-dir build -R Odd"),
              exits(8, "5 tests (4 failed, 1 passed)"));
  EXPECT_THAT(text_of(summary()),
              AllOf(HasSubstr("fail: fake.Odd/unsigned int.Runs"), HasSubstr("fail: fake.Odd/v1.5-µ.Runs"),
                    HasSubstr("fail: fake.Odd/a;b]==]${c}.Runs")));
}

TEST_F(Project, EveryTestOfCTestsIsAccountedFor) {
  start(R"(add_test(NAME plain COMMAND sh -c "! cat ../broken")
add_test(NAME skips COMMAND sh -c "exit 9")
add_test(NAME late COMMAND true)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 9)
set_tests_properties(late PROPERTIES LABELS nightly))");
  const std::string expect = "; kernelgate report build/kernelgate/verdict.json --expect h100";
  ASSERT_THAT(in_project("kernelgate update --build build --yes"), exits(0));
  write("project/broken", "the plain test's words");
  EXPECT_THAT(in_project("ctest --test-dir build >/dev/null" + expect), exits(1, "the plain test's words"));
  EXPECT_THAT(in_project("ctest --test-dir build -N >/dev/null; kernelgate report build/kernelgate/verdicts"),
              exits(1, "the plain test's words"));
  fs::remove(path("project/broken"));
  EXPECT_THAT(in_project("ctest --test-dir build -LE nightly" + expect),
              exits(0, "PASS: 2 benchmarks (2 ok), 4 tests (3 passed, 1 skipped)"));
  EXPECT_THAT(in_project("ctest --test-dir build -R perf"), exits(0, "Not run: plain, skips, audit"));
  EXPECT_THAT(in_project("cp build/kernelgate/verdict.json perf.json" + expect), exits(3, "are partial"));
  EXPECT_THAT(in_project("ctest --test-dir build -R preflight" + expect),
              exits(3, "No results came from h100"));
  // Two jobs that share the work add up to the whole.
  EXPECT_THAT(in_project("ctest --test-dir build -E perf" + expect + " perf.json"),
              exits(0, "\nPASS: 2 benchmarks"));
  EXPECT_THAT(in_project("git commit -q --allow-empty -m next; ctest --test-dir build -E perf" + expect +
                         " perf.json"),
              exits(3, "different commits"));
}

TEST_F(Project, TwoTestsOfOneNameCountAsTwo) {
  write("project/sub/CMakeLists.txt", "add_test(NAME unit COMMAND false)");
  start("add_test(NAME unit COMMAND true)\nadd_subdirectory(sub)");
  EXPECT_THAT(in_project("ctest --test-dir build -I 2,2"), exits(0, "unit #2"));
}

TEST_F(Project, ATestThatCannotStartFails) {
  start("add_test(NAME unbuilt COMMAND /no/such/program)");
  EXPECT_THAT(in_project("ctest --test-dir build -R unbuilt"), exits(8, "fail: unbuilt"));
  EXPECT_EQ(summary().effect(), Effect::fail);
}

TEST_F(Project, UnderNativeEverythingNamesTheCard) {
  start(kDiscovery);
  ASSERT_THAT(in_project("ctest --test-dir build -R 'Fake.Fails|audit'"), exits(8));
  EXPECT_EQ(summary().tests.size(), 3U);
  EXPECT_EQ(summary().gpu(), "h100");
  EXPECT_EQ(summary().gpu("h100"), "");
}

TEST_F(Project, ARefusedUpdateLeavesTheFailedVerdict) {
  start("add_test(NAME right COMMAND true)\nset_tests_properties(right PROPERTIES LABELS correctness)");
  ASSERT_THAT(in_project("kernelgate update --build build --yes && sed -i s/200/216/ build/times.json; ctest "
                         "--test-dir build"),
              exits(8));
  EXPECT_THAT(in_project("kernelgate update --build build --yes"), exits(1, "needs a reason"));
  EXPECT_EQ(summary().effect(), Effect::fail);
}

TEST_F(Project, ATestThatIsGoneIsNamed) {
  start("add_test(NAME plain COMMAND true)");
  describe("");
  EXPECT_THAT(in_project("cmake build >/dev/null && kernelgate paired --build build --commit main"),
              exits(0, "The test plain is gone"));
}

std::string with_options(int tile, int extra) {
  return fmt::format(R"(option(FAST "" OFF)
set(TILE {} CACHE STRING "")
math(EXPR time "${{TILE}} + {}")
if(FAST)
  math(EXPR time "${{time}} / 2")
endif()
file(WRITE ${{CMAKE_BINARY_DIR}}/times.json "{{\"times\": {{\"gemm\": [${{time}}]}}}}"))",
                     tile, extra);
}

TEST_F(Project, TheBaseGetsTheUsersOptionsAndItsOwnDefaults) {
  start(with_options(100, 0), "-DFAST=ON");
  const std::string pair =
      "cmake --fresh -B build -G Ninja -DFAST=ON >/dev/null && kernelgate paired --build build --commit main";
  describe(with_options(100, 10));
  EXPECT_THAT(in_project(pair), exits(1, "+10.0%"));
  describe(with_options(120, 0));
  EXPECT_THAT(in_project(pair), AllOf(exits(1, "+20.0%"), exits(1, "TILE 100 -> 120")));
  // What the user gave goes to the base even where the change makes it the default.
  describe("option(FAST \"\" ON)\n" + with_options(100, 10));
  EXPECT_THAT(in_project(pair), exits(1, "+10.0%"));
}

TEST_F(Project, TheBaseGetsOptionsFromAnEditorAndItsOwnCopyOfThePreset) {
  const auto preset = [&](int tile) {
    write(
        "project/CMakePresets.json",
        fmt::format(
            R"({{"version": 6, "configurePresets": [{{"name": "p", "generator": "Ninja", "binaryDir": "build", "cacheVariables": {{"TILE": "{}"}}}}]}})",
            tile));
  };
  preset(100);
  start(with_options(1, 0));
  preset(130);
  EXPECT_THAT(in_project("cmake --preset p && sed -i s/FAST:BOOL=OFF/FAST:BOOL=ON/ build/CMakeCache.txt && "
                         "cmake build && kernelgate paired --build build --commit main"),
              exits(1, "50.00 µs  65.00 µs"));
}

TEST_F(Project, LabelsStandBesideTheUsualOne) {
  write("project/t.cpp", "");
  start(R"(enable_language(CXX)
foreach(library GTest::gtest_main KernelGate::test)
  add_library(${library} INTERFACE IMPORTED)
endforeach()
kernelgate_add_test(mine SOURCES t.cpp LABELS gemm)
kernelgate_add_test(slow SOURCES t.cpp LABELS nightly))");
  const Exit listed = in_project("ctest --test-dir build -N -L correctness");
  EXPECT_THAT(listed.output, AllOf(HasSubstr("mine.all"), Not(HasSubstr("slow.all"))));
}

TEST_F(Runner, OneProgramOfTwoIsPartial) {
  ASSERT_THAT(
      shell(
          R"(jq '.programs += [.programs[0] | .name = "q"]' build/kernelgate/suite.json >s && mv s build/kernelgate/suite.json)"),
      exits(0));
  record_baseline();
  EXPECT_THAT(gate("run p"), AllOf(exits(0, "PASS (partial)"), exits(0, "Not run: perf.q")));
  EXPECT_THAT(gate("run"), exits(0, "PASS: "));
  EXPECT_THAT(gate("run --filter b --filter typo"), exits(2, "--filter typo"));
}

TEST_F(Runner, PairedMustCompareSomething) {
  make_build("base");
  ASSERT_THAT(shell(R"(sed -i 's/"name": "p"/"name": "old"/' base/kernelgate/suite.json)"), exits(0));
  EXPECT_THAT(gate("paired --base base"), exits(1, "The program old is missing"));
  EXPECT_THAT(gate("paired --base base p"), exits(3, "No time was compared"));
}

TEST_F(Runner, AnIgnoredSigchldHidesNoFailure) {
  record_baseline();
  plan(R"("a[1]+": [100], "b": [200])", "crash");
  EXPECT_THAT(shell("env --ignore-signal=CHLD kernelgate run --build build"), exits(1, "killed by signal 6"));
}

}  // namespace
