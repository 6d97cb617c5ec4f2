#include "workloads/reduction.hpp"

#include <kernelgate/test.hpp>

#include "workloads/memory.hpp"

namespace {

using kernels::SumVariant;
using workloads::Sum;
using workloads::summer;

const auto kVariants = testing::Values(SumVariant::tree, SumVariant::vectors);
const auto kNameOf = [](const auto& variant) {
  return variant.param == SumVariant::tree ? "tree" : "vectors";
};

// The bits of one launch's result.
std::uint64_t total_of(Sum&& sum) {
  sum.launch(nullptr);
  return kg::to_bits(sum.total.download().at(0));
}

using SumTest = kg::GpuTestWithParam<SumVariant>;
INSTANTIATE_TEST_SUITE_P(, SumTest, kVariants, kNameOf);

TEST_P(SumTest, StaysWithinItsBoundAndCountsEachElementOnce) {
  for (const std::size_t n : kg::awkward_sizes(8192)) {
    ASSERT_THAT(kg::check_bounds(Sum{summer(GetParam(), n), n}), kg::IsCorrect()) << "n=" << n;
    // Ones add up exactly, so this shows a single element that the bound would hide.
    ASSERT_EQ(total_of(Sum{summer(GetParam(), n), n, 0, {1, 1}}), kg::to_bits(static_cast<float>(n)))
        << "n=" << n;
  }
}

TEST_P(SumTest, GivesTheSameBitsEveryTimeAndAtEveryAlignment) {
  constexpr std::size_t kCount = 300'007;
  const kg::Uniform values{-1, 1, 7};
  EXPECT_THAT(kg::check_all(Sum{summer(GetParam(), kCount), kCount, 1}), kg::IsCorrect());
  const std::uint64_t aligned = total_of(Sum{summer(GetParam(), kCount), kCount, 0, values});
  for (const std::size_t offset : kg::pointer_offsets<float>()) {
    EXPECT_EQ(total_of(Sum{summer(GetParam(), kCount), kCount, offset, values}), aligned)
        << "offset=" << offset;
  }
}

using SumNightly = kg::GpuTestWithParam<SumVariant>;
INSTANTIATE_TEST_SUITE_P(, SumNightly, kVariants, kNameOf);

TEST_P(SumNightly, PassesTwoToThe32Elements) {
  constexpr std::size_t kCount = workloads::kPast32Bits + (std::size_t{1} << 24U);
  KERNELGATE_REQUIRE(workloads::device_has_room_for(kCount * sizeof(float)), "needs 16.4 GiB of free memory");
  Sum sum{summer(GetParam(), kCount), kCount};
  sum.launch(nullptr);
  EXPECT_THAT(sum.verify() & sum.scratch.intact(), kg::IsCorrect());
}

}  // namespace
