// The CUDA libraries on cards that are not at hand. The linker sends two calls of the runtime here, and the
// fake driver answers the rest.
#include <cstdlib>
#include <set>

#include "bench/context.hpp"
#include "gate/support.hpp"
#include "kernelgate/cuda/device.hpp"
#include "machine/cubin.hpp"

namespace {

std::map<cudaDeviceAttr, int> attributes;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage): the
// linker's names
extern "C" cudaError_t __wrap_cudaGetDevice(int* device) {
  *device = 1;
  return cudaSuccess;
}

extern "C" cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = attributes[attribute];
  return cudaSuccess;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)

namespace {

class Cards : public support::CommandTest {};

TEST_F(Cards, ThatShareTheSystemsMemoryHaveNoKnownPeak) {
  attributes = {{cudaDevAttrMemoryClockRate, 1'000'000}, {cudaDevAttrGlobalMemoryBusWidth, 256}};
  EXPECT_EQ(kg::peak_bytes_per_second(), 64e9);
  attributes[cudaDevAttrIntegrated] = 1;
  EXPECT_EQ(kg::peak_bytes_per_second(), 0);
}

TEST_F(Cards, UnderMigAreKnownToABenchmarkAsTheInstance) {
  set_machine(R"({"gpus": [{"name": "H100"}, {"name": "H100", "mig": "1g.10gb"}]})");
  ASSERT_EQ(setenv("FAKE_MACHINE", path("machine.json").c_str(), 1), 0);
  EXPECT_TRUE(kg::detail::current_card().is_mig_instance());
}

TEST_F(Cards, ThatNvccSupportsAllHaveMachineCodeOfTheLibrarysKernels) {
  ASSERT_THAT(shell("'" NVCC "' --list-gpu-code > cards"), support::exits(0));
  std::istringstream cards{read("cards")};
  std::set<int> supported;
  for (std::string card; cards >> card;) supported.insert(std::stoi(card.substr(card.find('_') + 1)));
  for (const char* library : {"cuda", "check", "bench"}) {
    std::set<int> built;
    const auto file = support::built_path("gate/libkernelgate_" + std::string{library} + ".a");
    for (const auto& kernel : kg::machine::kernels_in_file(file)) built.insert(kernel.architecture);
    EXPECT_EQ(built, supported) << library;
  }
}

}  // namespace
