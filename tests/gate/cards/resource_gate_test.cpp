// The resource gate in a CMake project, with the real compiler and device linker.
#include <cuda_occupancy.h>

#include "gate/commands/runner.hpp"
#include "judge/resources.hpp"
#include "model/gpus.hpp"

namespace {

using namespace kg::gate;
using namespace support;

// A kernel that calls a function of another file, whose appetite for registers is the variable.
class ResourceGate : public Project {
 protected:
  ResourceGate() {
    write("project/kernel.cu", R"(#include <kernelgate/resources.hpp>
      #ifdef __CUDACC_RDC__
      __device__ float mix(const float* values);
      #else
      #include "mix.cu"
      #endif
      __global__ void kernel(float* values) {
        KERNELGATE_DYNAMIC_SHARED_BYTES(4096);
        __shared__ float mixed[64];
        mixed[threadIdx.x] = mix(values);
        __syncthreads();
        *values = mixed[3];
      }
      void launch() { kernel<<<1, 1>>>(nullptr); })");
    write("project/program/CMakeLists.txt",
          "add_executable(program main.cpp)\ntarget_link_libraries(program kernels)");
    write("project/program/main.cpp", "void launch();\nint main() { launch(); }");
    keep_live(2);
  }

  void keep_live(int values) const {
    write("project/mix.cu", fmt::format(R"(__device__ __noinline__ float mix(const float* values) {{
        float kept[{0}], sum = 0;
        _Pragma("unroll") for (int i = 0; i < {0}; ++i) kept[i] = __ldcv(values + 32 * i + threadIdx.x);
        __syncthreads();
        _Pragma("unroll") for (int i = 0; i < {0}; ++i) sum = sum * kept[{0} - 1 - i] + kept[i];
        return sum;
      }})",
                                        values));
  }

  void start_with(const std::string& targets, const std::string& nvcc = NVCC) {
    start(R"(set(CMAKE_CUDA_ARCHITECTURES 90a-real)
enable_language(CXX)
enable_language(CUDA)
include_directories("$ENV{SOURCE}/gate/include")
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-maxrregcount=64>)
)" + targets + "\nkernelgate_add_resources(TARGETS kernels)",
          "-DKERNELGATE_GPU=none -DCMAKE_CUDA_HOST_COMPILER=c++ -DCMAKE_CUDA_COMPILER='" + nvcc + "'");
  }

  // nvlink looks for NVVM in one folder only, which a toolkit that was put together from wheels lacks.
  [[nodiscard]] std::string nvcc_for_lto() const {
    const fs::path toolkit = fs::canonical(NVCC).parent_path().parent_path();
    if (fs::exists(toolkit / "nvvm/lib64") || !fs::exists(toolkit / "lib/libnvvm.so")) return NVCC;
    EXPECT_THAT(shell(fmt::format("mkdir cuda && ln -s '{0}'/* cuda && rm cuda/bin cuda/nvvm && "
                                  "cp -rs '{0}/bin' '{0}/nvvm' cuda && ln -s '{0}/lib' cuda/nvvm/lib64 && "
                                  "cp --remove-destination '{0}/bin/nvcc' cuda/bin",
                                  toolkit.string())),
                exits(0));
    return path("cuda/bin/nvcc");
  }

  [[nodiscard]] Exit resources(const std::string& options = "") const {
    return in_project("ninja -C build && kernelgate resources --build build " + options);
  }
  [[nodiscard]] Resources recorded() const {
    EXPECT_THAT(resources("--update"), AllOf(exits(0), Not(exits(0, "nvlink info"))));
    const fs::path file = json_files_in(path("project/baselines")).at(0);
    const KernelResources kernels = parse_resources(read_file(file), file).kernels;
    EXPECT_EQ(kernels.size(), 1U);
    return kernels.at("kernel");
  }

  void expect_to_see_the_callee() const {
    const Resources lean = recorded();
    EXPECT_EQ(lean.shared_bytes, 4096 + 256);
    EXPECT_EQ(lean.spill_bytes, 0);
    keep_live(80);
    EXPECT_THAT(resources(), exits(1, "kernel on sm_90a: it now spills, it lost occupancy"));
  }

  static constexpr const char* kWholeProgram = "add_library(kernels STATIC kernel.cu)\n";
  static constexpr const char* kRelocatable = R"(set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(kernels STATIC kernel.cu mix.cu)
add_subdirectory(program)
)";
};

TEST_F(ResourceGate, CountsTheSpillsOfAFunctionThatIsNotInlinedAlsoFromAPack) {
  write("project/host.cpp", "");
  start_with(std::string{kWholeProgram} + "target_sources(kernels PRIVATE host.cpp)");
  expect_to_see_the_callee();
  ASSERT_THAT(in_project("kernelgate ci --build build --pack ../pack"), exits(0));
  EXPECT_THAT(shell("rm -r project; kernelgate ci --from pack"), exits(1, "it now spills"));
}

TEST_F(ResourceGate, ReadsWhatAnotherTargetsDeviceLinkMakes) {
  start_with(kRelocatable);
  EXPECT_THAT(in_project("ninja -C build kernels && kernelgate resources --build build"),
              exits(3, "no device link has made their machine code"));
  expect_to_see_the_callee();
  // As CUDA 12.6 writes it where there are several architectures.
  ASSERT_THAT(in_project("sed -i 's/$/ (target: sm_90)/' build/program/CMakeFiles/*.ptxas"), exits(0));
  EXPECT_THAT(resources(), exits(1, "it lost occupancy"));
  keep_live(2);
  EXPECT_THAT(in_project("ninja -C build kernels && kernelgate resources --build build"),
              exits(3, "no device link has made their machine code"));
}

TEST_F(ResourceGate, ReadsWhatLinkTimeOptimisationMakes) {
  start_with(std::string{kRelocatable} + R"(
set_target_properties(kernels program PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
target_link_options(program PRIVATE $<DEVICE_LINK:-maxrregcount=64>))",
             nvcc_for_lto());
  expect_to_see_the_callee();
  EXPECT_THAT(read("project/build/CMakeFiles/kernels.dir/kernel.cu.o.ptxas"),
              Not(HasSubstr("entry function")));
}

TEST_F(ResourceGate, HasNoVerdictOnATargetWithoutMachineCode) {
  start_with(std::string{kWholeProgram} + R"(add_library(later STATIC kernel.cu)
set_target_properties(later PROPERTIES CUDA_ARCHITECTURES 90-virtual)
kernelgate_add_resources(TARGETS later))");
  EXPECT_THAT(resources(), exits(3, "it holds no machine code"));
}

TEST_F(ResourceGate, ComparesWithTheBaseWhereThisNvccHasNoBaseline) {
  start_with(kWholeProgram);
  const auto against_the_base = [&] {
    return in_project("ninja -C build && KERNELGATE_BASE=HEAD ctest --test-dir build -L resources");
  };
  keep_live(3);
  EXPECT_THAT(against_the_base(), exits(0, "the base's build was the reference"));
  keep_live(80);
  EXPECT_THAT(against_the_base(), exits(8, "it now spills"));
  ASSERT_THAT(resources("--update"), exits(0));
  EXPECT_THAT(against_the_base(), exits(0));
}

TEST_F(Runner, EachArchitectureOfThisNvccHasTheLimitsInItsOccupancyHeader) {
  const std::vector<std::string> architectures = lines_of(shell("'" NVCC "' --list-gpu-code").output);
  ASSERT_FALSE(architectures.empty());
  for (const std::string& architecture : architectures) {
    const int capability = capability_of(architecture);
    if (!has_known_limits(capability)) {
      EXPECT_GT(capability, 121) << "the newest of CUDA 13.0";
      continue;
    }
    cudaOccDeviceProp card;
    card.computeMajor = capability / 10;
    card.computeMinor = capability % 10;
    int blocks = 0;
    ASSERT_EQ(cudaOccMaxBlocksPerMultiprocessor(&blocks, &card), CUDA_OCC_SUCCESS) << architecture;
    EXPECT_EQ(multiprocessor_of(capability).blocks, blocks) << architecture;
    if (capability < 70) continue;  // their shared memory has a single size
    std::size_t most = 1024 * static_cast<std::size_t>(multiprocessor_of(capability).shared_kib);
    std::size_t more = most + 1;
    EXPECT_EQ(cudaOccAlignUpShmemSizeVoltaPlus(&most, &card), CUDA_OCC_SUCCESS) << architecture;
    EXPECT_NE(cudaOccAlignUpShmemSizeVoltaPlus(&more, &card), CUDA_OCC_SUCCESS) << architecture;
  }
}

TEST(AnUnknownArchitecture, HasNoVerdictOnAKernelThatNeedsMore) {
  const auto effect = [](int registers, const char* architecture) {
    const auto kernels = [](int count) {
      return KernelResources{{"k", {.registers = count, .threads = 256, .resident_warps = 64}}};
    };
    return compare_resources(kernels(24), kernels(registers), architecture, true).effect();
  };
  EXPECT_EQ(effect(32, "sm_990"), Effect::undecided);
  EXPECT_EQ(effect(16, "sm_990"), Effect::pass);
  EXPECT_EQ(effect(32, "sm_90"), Effect::pass);
}

}  // namespace
