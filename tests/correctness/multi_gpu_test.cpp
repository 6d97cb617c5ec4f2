#include "workloads/multi_gpu.hpp"

#include <kernelgate/test.hpp>

namespace {

using kernels::BorderExchange;
using kernels::Plate;

void expect_right_on(const std::vector<int>& devices) {
  for (const BorderExchange exchange : {BorderExchange::through_host, BorderExchange::peer_copies}) {
    for (const Plate plate : {Plate{0, 5}, {1, 1}, {2, 97}, {65537, 3}}) {
      ASSERT_THAT(kg::run(workloads::Diffusion{exchange, devices, plate, 2}), kg::IsCorrect())
          << plate.rows << "x" << plate.columns;
    }
    for (const unsigned steps : {0U, 5U}) {
      ASSERT_THAT(kg::check_all(workloads::Diffusion{exchange, devices, {101, 259}, steps}), kg::IsCorrect())
          << steps << " steps";
    }
  }
}

using MultiGpuTest = kg::GpuTest;

TEST_F(MultiGpuTest, DiffusionSplitsOverOneCardNamedSeveralTimes) {
  expect_right_on({0});
  expect_right_on({0, 0, 0});
  EXPECT_THROW((kernels::SplitDiffusion{{4, 4}, {}}), std::invalid_argument);
  EXPECT_THROW((kernels::SplitDiffusion{{4, 4}, {0, kg::device_count()}}), std::invalid_argument);
}

// The gate shows every card of the model to a suite with "AllGpus" in its name.
using AllGpusTest = kg::GpuTest;

TEST_F(AllGpusTest, DiffusionSplitsOverTwoCards) {
  KERNELGATE_REQUIRE(kg::device_count() >= 2, "needs two GPUs");
  expect_right_on({0, 1});
  expect_right_on({1, 0, 1});
}

}  // namespace
