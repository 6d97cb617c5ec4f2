#include "workloads/launch.hpp"

#include <kernelgate/test.hpp>

namespace {

using kernels::Extent;
using workloads::Coordinates;
using workloads::Launches;

using LaunchTest = kg::GpuTest;

TEST_F(LaunchTest, WriteCoordinatesGuardsOneTwoAndThreeDimensions) {
  for (const std::size_t n : kg::awkward_sizes()) {
    ASSERT_THAT(kg::run(Coordinates{{n}, {256}}), kg::IsCorrect()) << "n=" << n;
  }
  for (const auto [rows, columns] : kg::awkward_shapes(16)) {
    for (const dim3 block : {dim3{16, 16}, dim3{32, 1}}) {
      ASSERT_THAT(kg::run(Coordinates{{columns, rows}, block}), kg::IsCorrect()) << rows << "x" << columns;
    }
  }
  for (const Extent extent : {Extent{7, 9, 0}, {8, 8, 4}, {7, 9, 5}, {9, 7, 3}, {1, 1, 4 * 65536 + 1}}) {
    ASSERT_THAT(kg::check_all(Coordinates{extent, {8, 8, 4}}), kg::IsCorrect())
        << extent.x << "x" << extent.y << "x" << extent.z;
  }
}

TEST_F(LaunchTest, ABlockThatTheDeviceRefusesNamesItsLimit) {
  const auto refused = [](dim3 block) {
    return [block] { kernels::write_coordinates(nullptr, {100, 100, 100}, block, nullptr); };
  };
  const auto says = [](const char* words) {
    return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(words));
  };
  EXPECT_THAT(refused({2048}), says("block.x is 2048, above the limit of 1024"));
  EXPECT_THAT(refused({1, 1, 65}), says("block.z is 65"));
  EXPECT_THAT(refused({64, 32}), says("threads per block is 2048"));
  EXPECT_THAT(refused({32, 0}), says("block.y is 0"));
}

TEST_F(LaunchTest, ManyLaunchesOneLaunchAndAGraphAgree) {
  for (const Launches launches : {Launches::one_by_one, Launches::graph, Launches::batched}) {
    for (const auto& [count, length] : {std::pair{0U, 5U}, {5U, 0U}, {1U, 1U}, {37U, 257U}}) {
      ASSERT_THAT(kg::check_all(workloads::Segments{launches, count, length}), kg::IsCorrect())
          << static_cast<int>(launches) << ": " << count << "x" << length;
    }
  }
  EXPECT_THAT(kg::check_all(workloads::UnusedKernels{true}), kg::IsCorrect());
}

}  // namespace
