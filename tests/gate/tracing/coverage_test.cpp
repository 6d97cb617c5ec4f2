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
file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_library(kernels STATIC ${sources})
include(options.cmake OPTIONAL)
add_test(NAME own COMMAND fake_cuda_program tested WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
kernelgate_add_trace(p COMMAND fake_cuda_program timed))",
          "-DCMAKE_CUDA_ARCHITECTURES=75 -DCMAKE_CUDA_COMPILER=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "
          "$BUILD/CMakeCache.txt)");
  }
  [[nodiscard]] Exit gate(const std::string& options = "") const {
    return in_project("kernelgate ci --base main " + options);
  }

  void commit() const {
    ASSERT_THAT(in_project("git add -A && git commit -qm next && touch CMakeLists.txt"), exits(0));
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

TEST_F(ChangedKernels, AreThoseWhoseOwnCodeDataOrLaunchDiffers) {
  const auto kernels = [](const std::string& first, int number) {
    return fmt::format(R"(#include <cstdio>
{0}
__device__ int counter;
__device__ float table[4] = {{1, 2, 3, {1}}};
__global__ void counts() {{ atomicAdd(&counter, 1); }}
__global__ void says(int i) {{ printf("%d", i); }}
__global__ void looks_up(float* x) {{ *x = table[threadIdx.x]; }}
__global__ void shares(float* x) {{ __shared__ float s[{1}]; s[threadIdx.x] = *x; __syncthreads(); *x = s[1]; }}
__global__ void over(float* x) {{ *x = 1; }}
__global__ void over(double* x) {{ *x = {1}; }}
template <int N> __global__ void many(float* x) {{ *x = N * 2; }}
)",
                       first, number);
  };
  write("project/more.cu", kernels("", 32));
  write("project/tested", "launch _Z4overPf 1");
  commit();
  // Another file has had that instance all along.
  write("project/more.cu",
        kernels("__device__ int extra;", 64) + "template __global__ void many<2>(float*);");
  EXPECT_THAT(
      gate(),
      exits(
          0,
          "launched these changed kernels: over (more.cu:10), looks_up (more.cu:7), shares (more.cu:8).\n"));
}

TEST_F(ChangedKernels, IncludeCallersInOtherFilesAndAreNeverGreenUnseen) {
  write("project/k.cu",
        "__device__ float middle(float);\n__global__ void top(float* x) { *x = middle(*x); }");
  write("project/middle.cu",
        "__device__ float leaf(float); __device__ float middle(float x) { return leaf(x) + 1; }");
  write("project/leaf.cu", "__device__ float leaf(float x) { return x * 17; }");
  write("project/baselines/policy.json", R"({"coverage": [{"match": "*", "must_be": ["tested"]}]})");
  write("project/options.cmake", "set_property(TARGET kernels PROPERTY CUDA_SEPARABLE_COMPILATION ON)\n");
  commit();
  write("project/leaf.cu", "__device__ float leaf(float x) { return x * 19; }");
  EXPECT_THAT(gate(), exits(3, "could not see which kernels changed in leaf.cu"));
  write("project/options.cmake",
        read("project/options.cmake") + "target_compile_options(kernels PRIVATE --no-compress)");
  commit();
  write("project/leaf.cu", "__device__ float leaf(float x) { return x * 23; }");
  EXPECT_THAT(gate(), exits(1, "No test launched these changed kernels: top (k.cu:2)."));
}

}  // namespace
