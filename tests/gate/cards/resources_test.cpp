// The resource gate on what nvcc really makes.
#include <fmt/format.h>

#include "formats/resources.hpp"
#include "gate/support.hpp"

namespace {

using support::exits;

class CompiledResources : public support::CommandTest {
 protected:
  void compile(int kib_from_sm_80) {
    write("k.cu", R"(
      #include <kernelgate/resources.hpp>
      #ifdef __CUDA_ARCH_FEAT_SM90_ALL
      constexpr int kThreads = 32, kBytes = 2048;
      #elif __CUDA_ARCH__ >= 800
      constexpr int kThreads = 64, kBytes = KIB * 1024;
      #else
      constexpr int kThreads = 128, kBytes = 1024;
      #endif
      namespace {
      template <int Parts>
      __global__ void __launch_bounds__(kThreads) tiles() { KERNELGATE_DYNAMIC_SHARED_BYTES(kBytes / Parts); }
      }
      extern "C" __global__ void plain() { KERNELGATE_DYNAMIC_SHARED_BYTES(100); }
      __global__ void undeclared() {}
      __global__ void twice() {
        { KERNELGATE_DYNAMIC_SHARED_BYTES(8); }
        KERNELGATE_DYNAMIC_SHARED_BYTES(KIB == 48 ? 16 : ~0U);
      }
      void launch() { tiles<1><<<1, 1>>>(); tiles<2><<<1, 1>>>(); })");
    ASSERT_THAT(
        shell(fmt::format(
            "'" NVCC "' -ccbin c++ -std=c++17 -c k.cu -o k.cu.o -DKIB={} -I '{}' -Xptxas=-v --no-compress "
            "-gencode arch=compute_75,code=sm_75 -gencode arch=compute_89,code=sm_89 "
            "-gencode arch=compute_90,code=sm_90 -gencode arch=compute_90a,code=sm_90a 2> k.cu.o.ptxas",
            kib_from_sm_80, support::source_path("gate/include").string())),
        exits(0));
    write("build/kernelgate/suite.json",
          fmt::format(R"({{"format": 1, "gpu": "none", "source_dir": "{0}", "toolkit_version": "13.0",
                           "resource_baselines": "{0}baselines", "objects": ["{0}k.cu.o"]}})",
                      path("")));
  }

  [[nodiscard]] kg::gate::KernelResources recorded(const std::string& architecture) const {
    const std::string file = "baselines/resources/" + architecture + "-nvcc-13.0.json";
    return kg::gate::parse_resources(read(file), file).kernels;
  }
};

TEST_F(CompiledResources, HoldEachArchitecturesBlockAndDeclaredSharedMemory) {
  compile(48);
  ASSERT_THAT(shell("kernelgate resources --build build --update"), exits(0));
  EXPECT_EQ(recorded("sm_75").at("tiles<1>").shared_bytes, 1024);
  EXPECT_EQ(recorded("sm_75").at("tiles<1>").threads, 128);
  const kg::gate::KernelResources newer = recorded("sm_89");
  EXPECT_EQ(newer.at("tiles<1>").threads, 64);
  EXPECT_EQ(newer.at("tiles<1>").shared_bytes, 49152);
  EXPECT_EQ(newer.at("tiles<2>").shared_bytes, 24576);
  EXPECT_EQ(newer.at("plain").shared_bytes, 100);
  EXPECT_EQ(newer.at("undeclared").shared_bytes, 0);
  EXPECT_EQ(recorded("sm_90").at("tiles<1>").shared_bytes, 49152);
  EXPECT_EQ(recorded("sm_90a").at("tiles<1>").shared_bytes, 2048);

  compile(100);
  const auto outcome = shell("kernelgate resources --build build");
  EXPECT_THAT(outcome, exits(1, "102400 shared bytes does not fit an SM"));
  EXPECT_THAT(outcome, exits(1, "tiles<2> on sm_89: it lost occupancy"));
  EXPECT_THAT(outcome, exits(1, "twice on sm_75: a block of"));
}

}  // namespace
