#include "workloads/nested.hpp"

#include <kernelgate/test.hpp>

namespace {

using kernels::HotSpots;
using workloads::Refinement;
using workloads::Refiner;

struct Version {
  const char* name;
  Refiner refiner;
  const char* overflow;
};

using NestedTest = kg::GpuTestWithParam<Version>;
INSTANTIATE_TEST_SUITE_P(
    , NestedTest,
    testing::Values(Version{"worklist", Refiner::worklist, "the worklist holds 5 cells"},
                    Version{"child_per_cell_MemcheckOnly", Refiner::child_per_cell, "pending-launch limit"},
                    Version{"child_per_warp_MemcheckOnly", Refiner::child_per_warp, "pending-launch limit"}),
    [](const auto& version) { return version.param.name; });

TEST_P(NestedTest, RefinesTheCellsThatTheCpuDoesOrReportsAnOverflow) {
  for (const HotSpots spots : {HotSpots{0, 5, 3}, {3, 0, 3}, {1, 3, 1}, {2, 100, 2}, {7, 1, 4}, {4, 20, 3}}) {
    ASSERT_THAT(kg::check_all(Refinement{GetParam().refiner, spots}), kg::IsCorrect())
        << spots.count << " spots of radius " << spots.radius << ", " << spots.levels << " levels";
  }

  const Refinement cramped{GetParam().refiner, {8, 30, 3}, 5};
  EXPECT_THAT([&] { cramped.launch(nullptr); },
              testing::ThrowsMessage<std::overflow_error>(testing::HasSubstr(GetParam().overflow)));
  EXPECT_THAT(cramped.cells.intact() & cramped.refined.intact(), kg::IsCorrect());
}

}  // namespace
