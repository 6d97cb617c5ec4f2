#include "workloads/transfers.hpp"

#include <array>
#include <kernelgate/test.hpp>

namespace {

constexpr std::array<std::size_t, 3> kSizes{0, 1, 100003};

using TransfersTest = kg::GpuTest;

TEST_F(TransfersTest, PageableAndPinnedMemoryArriveWhole) {
  for (const std::size_t n : kSizes) {
    ASSERT_THAT(kg::check_all(workloads::Pageable{{n}}), kg::IsCorrect()) << "n=" << n;
    ASSERT_THAT(kg::check_all(workloads::Pinned{n}), kg::IsCorrect()) << "n=" << n;
  }
}

TEST_F(TransfersTest, UnifiedMemoryArrivesWithAndWithoutPrefetch) {
  KERNELGATE_REQUIRE(kg::device_attribute(cudaDevAttrConcurrentManagedAccess) != 0,
                     "this device cannot prefetch unified memory");
  for (const std::size_t n : kSizes) {
    for (const bool prefetch : {false, true}) {
      ASSERT_THAT(kg::run(workloads::Unified{n, prefetch}), kg::IsCorrect())
          << "n=" << n << ", prefetch " << prefetch;
    }
  }
}

TEST_F(TransfersTest, ATemporaryLivesUntilItsKernelsHaveRun) {
  for (const std::size_t n : kSizes) {
    ASSERT_THAT(kg::check_all(workloads::through_malloc(n)), kg::IsCorrect()) << "n=" << n;
  }
  KERNELGATE_REQUIRE(kg::device_attribute(cudaDevAttrMemoryPoolsSupported) != 0,
                     "this device has no memory pools");
  for (const std::size_t n : kSizes) {
    ASSERT_THAT(kg::check_all(workloads::through_pool(n)), kg::IsCorrect()) << "n=" << n;
  }
}

}  // namespace
