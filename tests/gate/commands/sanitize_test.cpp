// The sanitizer in a pull request, with a script in place of compute-sanitizer.
#include "gate/commands/runner.hpp"

namespace {

using namespace kg::gate;
using namespace support;

// Two test programs, each of which is the fake GoogleTest program behind a C file of its own.
class Sanitize : public Project {
 protected:
  void SetUp() override {
    write("project/one.c", kSource);
    write("project/two.c", kSource);
    write("project/main.c", kMain);
    start(R"(enable_language(C)
add_library(kernelgate_main main.c)
foreach(library KernelGate::test GTest::gtest_main)
  add_library(${library} INTERFACE IMPORTED)
endforeach()
foreach(name one two)
  kernelgate_add_test(${name} SANITIZE SOURCES ${name}.c LIBRARIES kernelgate_main)
endforeach())");
    set_tool("");
  }

  // `first` is run before the program, with the tool in $tool, its options in $options and the filter in $2.
  void set_tool(const std::string& first) {
    write("tools/compute-sanitizer",
          "#!/bin/sh\n[ $1 = --version ] && exit\ntool=$2; options=$*; [ $3 = --padding ] && shift 2; shift "
          "12\n"
          "echo $tool ${1##*/} $2 >> $HERE/tools/log\n" +
              first + "\n\"$@\"; echo ERROR SUMMARY: 0 errors; echo RACECHECK SUMMARY: 0 hazards\n");
    fs::permissions(path("tools/compute-sanitizer"), fs::perms::owner_all);
  }
  // The first runs of memcheck on Fake.Passes fail with these words, and it reports no error.
  void fail_unreported(int runs, const std::string& words = "cudaErrorIllegalAddress") {
    write("tools/log", "");
    set_tool(
        fmt::format("[ $tool$2 = memcheck--gtest_filter=Fake.Passes ] && "
                    "[ $(grep -c 'memcheck.*Fake.Passes' $HERE/tools/log) -le {} ] && "
                    "echo {} && echo ERROR SUMMARY: 0 errors && exit 1",
                    runs, words));
  }
  void edit(const std::string& name) { write("project/" + name, std::string{kSource} + "\nint another;\n"); }
  [[nodiscard]] Exit sanitize(const std::string& settings = "") const {
    return in_project("ninja -C build && PATH=$HERE/tools:$PATH " + settings +
                      " ctest --test-dir build -L 'sanitize$'");
  }

  static constexpr const char* kSource = "int kernel;\n#ifdef TILE\nint tile = TILE;\n#endif";
  // It stands for the kit, so the gate does not take it for code that starts other programs.
  static constexpr const char* kMain = R"(#include <string.h>
#include <unistd.h>
int main(int count, char** words) {
  if (count > 2 && !strcmp(words[1], "--gtest_list_tests")) words[2] = "--gtest_filter=Fake.Passes:Odd/unsigned*";
  return execvp("fake_gtest", words);
})";
};

TEST_F(Sanitize, RunsTwoToolsOnTheProgramsThatChanged) {
  write("project/README.md", "words");
  EXPECT_THAT(sanitize(), exits(0, "1 unchanged"));
  edit("two.c");
  EXPECT_THAT(sanitize(), exits(0, "found 4 runs of the changed programs clean"));
  EXPECT_THAT(read("tools/log"), AllOf(HasSubstr("racecheck two_test --gtest_filter=Fake.Passes"),
                                       HasSubstr("memcheck two_test"), Not(HasSubstr("one_test"))));
  ASSERT_THAT(in_project("git commit -qam edit"), exits(0));
  EXPECT_THAT(sanitize(), exits(0, "1 unchanged"));
  EXPECT_THAT(sanitize("KERNELGATE_BASE=HEAD~1"), exits(0, "found 4 runs"));
}

TEST_F(Sanitize, SeesAChangeOfFlags) {
  write("project/CMakeLists.txt",
        read("project/CMakeLists.txt") + "target_compile_definitions(one_test PRIVATE TILE=64)\n");
  EXPECT_THAT(sanitize(), exits(0, "found 8 runs"));
  EXPECT_THAT(sanitize("KERNELGATE_BASE=HEAD KERNELGATE_ALL=1"), exits(0, "found 4 runs"));
  set_tool("echo ========= Error: Device not supported.; exit 86");
  EXPECT_THAT(sanitize(), exits(0, "does not support this card"));
}

TEST_F(Sanitize, AFindingFailsEvenIfItsCaseOutlastsTheBudget) {
  edit("one.c");
  const std::string race = "[ $tool = racecheck ] && echo ========= Error: Race reported between Write && ";
  set_tool(race + "exit 86");
  EXPECT_THAT(sanitize(), AllOf(exits(8, "fail: one.racecheck "), exits(8, "Race reported")));
  set_tool(race + "sleep 20");
  EXPECT_THAT(sanitize("KERNELGATE_SANITIZER_SECONDS=1"), exits(8, "Race reported"));
}

TEST_F(Sanitize, AnIllegalAddressThatItDoesNotReportFailsOnlyIfEveryAttemptHasIt) {
  edit("one.c");
  fail_unreported(5);
  EXPECT_THAT(sanitize(),
              AllOf(exits(0, "memcheck did not report, in 5 of 6 attempts"), exits(0, "found 4 runs")));
  fail_unreported(6);
  EXPECT_THAT(sanitize(), AllOf(exits(8, "fail: one.memcheck Fake.Passes"), exits(8, "in 6 of 6 attempts")));
}

TEST_F(Sanitize, TellsOfSuchAnAddressIfItsTimeLimitEndsFirst) {
  edit("one.c");
  set_tool("[ $tool = memcheck ] && echo cudaErrorIllegalAddress ERROR SUMMARY: 0 errors && sleep 20");
  EXPECT_THAT(sanitize("KERNELGATE_SANITIZER_SECONDS=2"), exits(0, "in 1 of 1 attempt. The time ran out"));
}

TEST_F(Sanitize, RepeatsNoOtherFailure) {
  edit("one.c");
  fail_unreported(1, "a wrong value");
  EXPECT_THAT(sanitize(), exits(8, "fail: one.memcheck Fake.Passes"));
  fail_unreported(1, "'[  FAILED  ] An.EarlierCase' cudaErrorIllegalAddress");
  EXPECT_THAT(sanitize(), exits(8, "fail: one.memcheck Fake.Passes"));
  set_tool("[ $tool = racecheck ] && echo cudaErrorIllegalAddress RACECHECK SUMMARY: 0 hazards && exit 1");
  EXPECT_THAT(sanitize(), AllOf(exits(8, "fail: one.racecheck"), Not(exits(8, "attempts"))));
  fail_unreported(1, "cudaErrorIllegalAddress ERROR SUMMARY: 0 errors && exit 86");
  EXPECT_THAT(sanitize(), AllOf(exits(8, "memcheck found errors"), Not(exits(8, "attempts"))));
}

TEST_F(Sanitize, TheNightlyTierRepeatsSuchARunToo) {
  const auto nightly = [&] {
    return in_project(
        "ninja -C build && PATH=$HERE/tools:$PATH kernelgate test --build build "
        "--program fake_gtest --filter Fake.Passes --sanitizer memcheck");
  };
  fail_unreported(1, "an illegal memory access was encountered");
  EXPECT_THAT(nightly(), exits(0, "in 1 of 2 attempts"));
  fail_unreported(6);
  EXPECT_THAT(nightly(), AllOf(exits(1, "in 6 of 6 attempts"), Not(exits(1, "itself can cause"))));
  write("tools/log", "");
  set_tool(
      "[ $(wc -l < $HERE/tools/log) = 1 ] && echo cudaErrorIllegalAddress ERROR SUMMARY: 0 errors && exit 1\n"
      "set -- $1 --gtest_filter=Fake.DeclaresASkip \"$3\"");
  EXPECT_THAT(nightly(), exits(77, "in 1 of 2 attempts"));
}

TEST_F(Sanitize, SaysWhatItsTimeLimitLeftForTheNight) {
  edit("one.c");
  set_tool("sleep 20");
  EXPECT_THAT(sanitize("KERNELGATE_SANITIZER_SECONDS=0.3"),
              AllOf(exits(0,
                          "Not checked in one.Fake.Passes, one.Odd/unsigned int.Runs: memcheck or racecheck, "
                          "for lack of time"),
                    exits(0, "no case ran to its end")));
}

TEST_F(Sanitize, SaysThatAProgramWithoutTheKeywordIsNotChecked) {
  write("project/CMakeLists.txt", read("project/CMakeLists.txt") +
                                      "kernelgate_add_test(three SOURCES one.c LIBRARIES kernelgate_main)\n");
  const Exit exit = in_project("ninja -C build && ctest --test-dir build -R 'Fake.Passes'");
  EXPECT_THAT(
      exit, exits(0, "Not checked in three.Fake.Passes: races and the sanitizer, because the program lacks"));
  EXPECT_EQ(summary().unchecked.size(), 1U);
}

TEST_F(Sanitize, TheVerdictRepeatsWhatTheKitCouldNotCheck) {
  EXPECT_THAT(in_project("ninja -C build && FAKE_UNCHECKED='leaks, because of this' ctest --test-dir build "
                         "-R 'Fake.Passes'"),
              AllOf(exits(0, "Not checked in "), exits(0, ".Fake.Passes: leaks, because of this.")));
}

// This test passes only with its own folder, its own variable and its own idea of success.
constexpr const char* kOwnTest = R"cmake(
add_test(NAME own.listed COMMAND sh -c "test -e one.c && echo \"$LIST\"; exit 1" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
set_tests_properties(own.listed PROPERTIES ENVIRONMENT "LIST=a\\;b" PASS_REGULAR_EXPRESSION "a.b")
add_test(NAME other COMMAND false)
)cmake";

TEST_F(Sanitize, TakesAProjectsOwnTestsAsCtestRunsThem) {
  write("project/CMakeLists.txt",
        read("project/CMakeLists.txt") + kOwnTest + "kernelgate_sanitize(TESTS own.*)\n");
  ASSERT_THAT(in_project("git commit -qam own && echo words > README.md"), exits(0));
  EXPECT_THAT(sanitize(), AllOf(exits(0, "found 2 runs"), Not(exits(0, "Not checked"))));

  const std::string race =
      "[ $tool = racecheck ] && echo ========= Error: Race reported between Write at k+0x10 ";
  set_tool(race + "in /src/k.cu:7 && exit 86");
  EXPECT_THAT(sanitize(), AllOf(exits(8, "fail: own.listed.racecheck"), exits(8, "k.cu:7")));
  set_tool(race + "&& exit 86");
  EXPECT_THAT(sanitize(),
              exits(0, "Not checked in own.listed: racecheck, because it first finds hazards in kernels"));
  set_tool("[ $tool = memcheck ] && echo ========= Invalid __global__ read && exit 8");
  EXPECT_THAT(sanitize(), exits(8, "fail: own.listed.memcheck"));
  set_tool("[ $tool = memcheck ] && exit 8");
  EXPECT_THAT(sanitize(), exits(0, "memcheck, because the test fails under it with nothing found"));
  set_tool("echo ========= Target application terminated before first instrumented API call; exit 0");
  EXPECT_THAT(sanitize(),
              AllOf(exits(0, "memcheck, because it saw the test make no CUDA call"), Not(exits(0, "clean"))));
  set_tool("case $options in *memcheck*--padding*) echo ========= Invalid __global__ write; exit 86 ;; esac");
  EXPECT_THAT(sanitize(), exits(8, "fail: own.listed.memcheck"));
}

TEST_F(Sanitize, ANameThatMatchesNoTestFails) {
  write("project/CMakeLists.txt", read("project/CMakeLists.txt") + "kernelgate_sanitize(TESTS onw.*)\n");
  EXPECT_THAT(sanitize(), exits(8, R"(kernelgate_sanitize names "onw.*", which matches no test)"));
}

TEST_F(Sanitize, AChangeCannotTakeATestFromItUnseen) {
  const std::string common = read("project/CMakeLists.txt") + kOwnTest;
  write("project/CMakeLists.txt", common + "kernelgate_sanitize(TESTS own.* other)\n");
  ASSERT_THAT(in_project("git commit -qam own"), exits(0));
  write("project/CMakeLists.txt", common + "kernelgate_sanitize(TESTS own.*)\n");
  EXPECT_THAT(sanitize("KERNELGATE_BASE=HEAD").output, HasSubstr("other: the sanitizer no longer runs it"));
}

// The two messages and exit codes are those of compute-sanitizer in CUDA 13.0.
TEST_F(Sanitize, PassesACaseThatUsesNoCuda) {
  edit("one.c");
  set_tool(R"("$@"; words='Target application terminated before first instrumented API call'
    case $options in *'--require-cuda-init no'*) echo "========= $words"; exit 0 ;; esac
    echo "========= Error: $words"; exit 255)");
  EXPECT_THAT(sanitize(), exits(0, "found 4 runs"));
}

TEST_F(Sanitize, IsFoundInAToolkitThatIsNotOnThePath) {
  edit("one.c");
  ASSERT_THAT(shell("mkdir -p cuda/bin && mv tools/compute-sanitizer cuda/bin && touch cuda/bin/nvcc && "
                    "ln -s cuda/bin/nvcc nvcc"),
              exits(0));
  // Hides a real one on PATH.
  write("tools/compute-sanitizer", "#!/bin/sh\nexit 1\n");
  fs::permissions(path("tools/compute-sanitizer"), fs::perms::owner_all);
  EXPECT_THAT(sanitize("CUDACXX= CUDA_HOME=$HERE/cuda"), exits(0, "found 4 runs"));
  EXPECT_THAT(sanitize("CUDACXX=$HERE/nvcc"), exits(0, "found 4 runs"));
  ASSERT_THAT(in_project("cmake build -DCMAKE_CUDA_COMPILER:FILEPATH=$HERE/nvcc"), exits(0));
  EXPECT_THAT(sanitize(), exits(0, "found 4 runs"));
  EXPECT_EQ(lines_of(read("tools/log")).size(), 12U);
}

}  // namespace
