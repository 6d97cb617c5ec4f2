// Which changed kernels nothing ran. They are really compiled, and the stand-in for CUPTI tells of launches.
#include "gate/tracing/tracing.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class ChangedKernels : public Tracing {
 protected:
  void SetUp() override {
    write("project/k.cuh", "// words\n#define FACTOR 2\n");
    write("project/k.cu", kKernels);
    write("project/tested", "launch both 1; launch only_tested 1; launch _Z4manyILi1EEvPf 1");
    write("project/timed", "repeat 3 { push one; launch both 100; pop }");
    start(R"(enable_language(CUDA)
add_library(kernels STATIC k.cu)
target_compile_options(kernels PRIVATE -lineinfo)
add_test(NAME own COMMAND fake_cuda_program tested WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
kernelgate_add_trace(p COMMAND fake_cuda_program timed))",
          "-DCMAKE_CUDA_ARCHITECTURES=75 -DCMAKE_CUDA_COMPILER=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "
          "$BUILD/CMakeCache.txt)");
  }
  [[nodiscard]] Exit gate(const std::string& options = "") const {
    return in_project("kernelgate ci --base main " + options);
  }

  static constexpr const char* kKernels = R"(#include "k.cuh"
extern "C" __global__ void both(float* x) { *x *= FACTOR; }
extern "C" __global__ void only_tested(float* x) { *x += FACTOR; }
extern "C" __global__ void untouched(float* x) { *x = 1; }
template <int N>
__global__ void many(float* x) { *x = N * FACTOR; }
template __global__ void many<1>(float*);
template __global__ void many<2>(float*);
)";
};

TEST_F(ChangedKernels, AreNamedIfNothingRanThem) {
  write("project/k.cuh", "// more\n// words\n#define FACTOR 2\n");
  EXPECT_THAT(gate(), AllOf(exits(0), Not(exits(0, "changed kernels"))));

  write("project/k.cuh", "#define FACTOR 3\n#define KERNEL __global__\n");
  write("project/k.cu", std::string{kKernels} + "KERNEL void fresh(float* x) { *x = 7; }\n");
  const char* untested =
      "No test launched these changed kernels: many (k.cu:6, 1 of 2 instances), fresh (k.cu:9).";
  const char* untimed =
      "No benchmark timed these changed kernels: only_tested (k.cu:3), many (k.cu:6, 2 of 2 instances), "
      "fresh (k.cu:9).";
  EXPECT_THAT(gate("--markdown ../comment"), AllOf(exits(0, untested), exits(0, untimed)));
  EXPECT_THAT(read("comment"), HasSubstr("No test launched these changed kernels"));

  // Only the shards together can tell.
  EXPECT_THAT(gate("--shard 1/2 --json ../parts/1.json"), Not(exits(0, "No test launched")));
  EXPECT_THAT(gate("--shard 2/2 --json ../parts/2.json"), Not(exits(0, "No test launched")));
  EXPECT_THAT(shell("kernelgate report parts --expect h100"), AllOf(exits(0, untested), exits(0, untimed)));

  write("project/baselines/policy.json", R"({"coverage": [{"match": "fresh", "must_be": ["tested"]}]})");
  EXPECT_THAT(gate(), exits(1, "fail: No test launched these changed kernels: fresh (k.cu:9)."));
  ASSERT_THAT(in_project("git add baselines && git commit -qm policy"), exits(0));
  write("project/baselines/policy.json", "{}");
  EXPECT_THAT(gate(), exits(1, "no longer have to be tested"));
}

}  // namespace
