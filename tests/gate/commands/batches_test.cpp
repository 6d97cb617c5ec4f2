// The cases of a test program share one process, until one of them fails.
#include "gate/commands/runner.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Batches : public Project {
 protected:
  // The program is the fake GoogleTest program with these cases. It notes the filter of each process.
  void start_with(const std::string& cases) {
    write("project/one.c", R"(#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int count, char** words) {
  if (!strcmp(words[1], "--gtest_list_tests")) words[2] = "--gtest_filter=" CASES;
  else dprintf(open(LOG, O_WRONLY | O_APPEND | O_CREAT, 0600), "%s\n", words[1] + 15);
  return execvp("fake_gtest", words);
})");
    start(fmt::format(R"(enable_language(C)
foreach(library KernelGate::test GTest::gtest_main)
  add_library(${{library}} INTERFACE IMPORTED)
endforeach()
kernelgate_add_test(one SOURCES one.c)
target_compile_definitions(one_test PRIVATE [[CASES="{}"]] [[LOG="{}"]]))",
                      cases, path("processes")));
  }
  [[nodiscard]] Exit gate(const std::string& variables = "") const {
    return in_project(variables + " kernelgate ci --base main --all --verbose");
  }
  [[nodiscard]] std::vector<std::string> processes() const { return lines_of(read("processes")); }
};

TEST_F(Batches, GiveEachCaseItsOwnResult) {
  start_with("Fake.Passes:Fake.DeclaresASkip:Odd/unsigned*");
  const Exit exit = gate();
  EXPECT_THAT(exit, AllOf(exits(0, "needs two GPUs"), exits(0, "1 skipped")));
  EXPECT_THAT(processes(), testing::ElementsAre("Fake.Passes:Fake.DeclaresASkip:Odd/unsigned int.Runs"));
  // Tests go first.
  EXPECT_LT(exit.output.rfind("one.Odd/unsigned int.Runs ..."), exit.output.find(": perf.kernels"));
  write("processes", "");
  EXPECT_THAT(in_project("ctest --test-dir build -R Fake.Passes"), exits(0));
  EXPECT_THAT(processes(), testing::ElementsAre("Fake.Passes"));
}

TEST_F(Batches, LeaveAFailureAndWhatFollowsItToProcessesOfTheirOwn) {
  start_with("Fake.Passes:Fake.Fails:Odd/unsigned*");
  EXPECT_THAT(gate(), AllOf(exits(1, "fail: one.Fake.Fails"), exits(1, "(1 failed")));
  EXPECT_THAT(processes(),
              testing::UnorderedElementsAre(HasSubstr(":"), "Fake.Fails", "Odd/unsigned int.Runs"));
}

TEST_F(Batches, ProveNothingOfACaseThatDidNotRun) {
  start_with("Fake.Passes:Fake.Skips:Fake.ExitsEarly:BrokenSuite.*");
  EXPECT_THAT(gate(), exits(1, "(3 failed"));
  EXPECT_THAT(gate("FAKE_GLOBAL_SKIP=1"), exits(1, "(4 failed"));
}

TEST_F(Batches, TellOfACaseThatFailsOnlyAfterOthers) {
  start_with("Fake.Passes:Fake.WantsToBeFirst");
  EXPECT_THAT(gate(), exits(0, "one.Fake.WantsToBeFirst passes in a process of its own, but failed after"));
}

TEST_F(Batches, LeaveOutACaseWithPropertiesAndTheNight) {
  write("project/late.cmake",
        "set_tests_properties(one.Fake.Passes PROPERTIES FAIL_REGULAR_EXPRESSION sees TIMEOUT 60)");
  start_with("Fake.Passes:Fake.DeclaresASkip:Odd/unsigned*");
  EXPECT_THAT(in_project("kernelgate ci --base main --all --nightly"), exits(0));
  EXPECT_THAT(processes(), testing::SizeIs(3));
  write("project/CMakeLists.txt",
        read("project/CMakeLists.txt") +
            "set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_SOURCE_DIR}/late.cmake)");
  write("processes", "");
  EXPECT_THAT(gate(), exits(1, "fail: one.Fake.Passes"));
  EXPECT_THAT(processes(), testing::Contains("Fake.Passes"));
}

}  // namespace
