// kernelgate race around a stand-in for a test. The patch is really compiled.
#include "gate/commands/runner.hpp"
#include "trace/race/device_functions.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Race : public Project {
 protected:
  void SetUp() override {
    write("toolkit/lib/libsanitizer-public.so", "");
    fs::permissions(write("toolkit/bin/compute-sanitizer", "#!/bin/sh\n"), fs::perms::owner_all);
  }
  [[nodiscard]] Exit with_the_toolkit(const std::string& line) const {
    return shell(
        "export PATH=$HERE/toolkit/bin:$PATH CUDACXX=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "
        "$BUILD/CMakeCache.txt); " +
        line);
  }
  [[nodiscard]] Exit race(const std::string& arguments) const {
    return with_the_toolkit("kernelgate race " + arguments);
  }
};

TEST_F(Race, NamesTheSiteAndACommandThatReplaysIt) {
  const Exit found = race("--seed 4 -- fake_racy races");
  EXPECT_THAT(found, AllOf(exits(1, "some warps of scan are late at\n    scan+0x50"),
                           exits(1, "the sums differ"), Not(exits(1, "noise"))));
  const std::string replay = found.output.substr(found.output.rfind("kernelgate race"));
  EXPECT_EQ(replay, "kernelgate race --seed 4 --site scan+0x50 -- fake_racy races\n");
  EXPECT_THAT(with_the_toolkit(replay), exits(1, "scan+0x50"));
  EXPECT_THAT(race("--site scan+0x60 -- fake_racy races"), exits(0, "passed under delays at scan+0x60"));
  EXPECT_THAT(race("--site some/folder/scan+0x50 -- fake_racy races"), exits(1, "the sums differ"));
  EXPECT_THAT(race("--site gone.cu:3 -- fake_racy races"), exits(3, "reaches none of these sites"));
  EXPECT_THAT(race("-- fake_racy has-no-lines"), exits(1, "scan+0x50"));
}

TEST_F(Race, IsGreenOnlyIfSomethingWasDelayed) {
  EXPECT_THAT(
      race("-- fake_racy calls-a-library"),
      AllOf(exits(0, "in 1 kernel: scan."), exits(0, "races inside kernels without line information: gemm")));
  EXPECT_THAT(race("-- fake_racy copies-in-a-graph"), exits(0, "a missing edge after a copy"));
  EXPECT_THAT(race("-- fake_racy uses-no-cuda"), exits(3, "nothing could be delayed"));
  EXPECT_THAT(race("-- fake_racy differs"), exits(3, "no delay met its kernel"));
  EXPECT_THAT(race("-- fake_racy always-fails"), exits(1, "It fails without any delay"));
  EXPECT_THAT(race("-- no-such-program"), exits(2, "cannot be started"));
  EXPECT_THAT(race("--seed -1 -- fake_racy races"), exits(2, "a seed is a whole number"));
}

TEST_F(Race, IsADeclaredSkipWhereItCannotBeDone) {
  EXPECT_THAT(race("-- fake_racy is-refused"),
              AllOf(exits(0, "skipped: "), exits(0, "failed with error 14")));
  fs::remove(path("toolkit/lib/libsanitizer-public.so"));
  EXPECT_THAT(race("-- fake_racy races"),
              AllOf(exits(0, "skipped: "), exits(0, "Not checked in fake_racy races: races")));
}

TEST_F(Race, LooksOnlyForTheFunctionsThatAKernelCalls) {
  write("k.cu", R"(#include <cstdio>
extern "C" {
__device__ __noinline__ void leaf(int* x) { printf("%d", *x); }
__device__ __noinline__ void middle(int* x) { leaf(x); leaf(x + 1); }
__global__ void caller(int* x) { middle(x); }
__global__ void other(int* x) { *x = 1; }
})");
  ASSERT_THAT(with_the_toolkit("$CUDACXX -dc k.cu && $CUDACXX -dlink -cubin k.o -o k.cubin"), exits(0));
  const std::string cubin = read("k.cubin");
  const kg::trace::DeviceFunctions functions{cubin};
  EXPECT_THAT(functions.called_by("caller"),
              testing::ElementsAre(testing::FieldsAre("middle", testing::Gt(0U)),
                                   testing::FieldsAre(testing::StartsWith("leaf"), testing::Gt(0U))));
  EXPECT_THAT(functions.called_by("other"), testing::IsEmpty());
  EXPECT_THAT(kg::trace::DeviceFunctions{cubin.substr(0, 100)}.called_by("caller"), testing::IsEmpty());
}

TEST_F(Race, IsPartOfTheGate) {
  start(R"(foreach(how always-fails uses-no-cuda passes races races-NoDelays)
  add_test(NAME own.${how} COMMAND fake_racy ${how})
endforeach()
kernelgate_sanitize(TESTS ${NAMES}))",
        "'-DNAMES=own.always-fails;own.uses-no-cuda;own.passes;*NoDelays'");
  const auto gate = [&] { return with_the_toolkit("cd project && ctest --test-dir build -R race.changed"); };
  EXPECT_THAT(gate(), exits(0, "1 unchanged"));
  write("project/kernel.cu", "");
  EXPECT_THAT(gate(), AllOf(exits(0, "in 1 kernel: scan."),
                            exits(0, "own.always-fails: races, because it fails without"),
                            exits(0, "own.uses-no-cuda: races, because it launches no kernel"),
                            exits(0, "own.races-NoDelays: races, because the name says NoDelays")));
  ASSERT_THAT(in_project("cmake build -DNAMES=own.races"), exits(0));
  const Exit red = gate();
  EXPECT_THAT(red, AllOf(exits(8, "fail: race.changed own.races"), exits(8, "the sums differ")));
  const std::string replay = red.output.substr(red.output.rfind("kernelgate race"));
  EXPECT_THAT(with_the_toolkit(replay.substr(0, replay.find('\n'))), exits(1, "scan+0x50"));
}

}  // namespace
