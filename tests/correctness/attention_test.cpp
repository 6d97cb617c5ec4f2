#include "workloads/attention.hpp"

#include <kernelgate/cuda/launches.hpp>
#include <kernelgate/test.hpp>

#include "common/compiled.hpp"

namespace {

using kernels::AttentionShape;
using testing::HasSubstr;
using workloads::Attend;
using workloads::Attention;

struct Variant {
  const char* name;
  Attend variant;
};

const Variant kMma{"mma", Attend::mma};
const Variant kWgmma{"wgmma", Attend::wgmma};
const auto kNameOf = [](const auto& variant) { return variant.param.name; };

// Both widths, causal and not.
std::array<AttentionShape, 4> kinds(std::size_t heads, std::size_t tokens) {
  return {{{heads, tokens, 64, false},
           {heads, tokens, 64, true},
           {heads, tokens, 128, false},
           {heads, tokens, 128, true}}};
}

std::string describe(const AttentionShape& shape) {
  return testing::PrintToString(std::array{shape.heads, shape.tokens, shape.width}) +
         (shape.causal ? ", causal" : "");
}

class AttentionTest : public kg::GpuTestWithParam<Variant> {
 protected:
  void SetUp() override {
    kg::GpuTest::SetUp();
    if (HasFatalFailure()) return;
    if (GetParam().variant == Attend::wgmma) {
      KERNELGATE_REQUIRE(kernels::compiled_with_wgmma(), kernels::kNeedsSm90a);
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, AttentionTest, testing::Values(Variant{"unfused", Attend::unfused}, kMma),
                         kNameOf);
// initcheck does not see what the copy engine writes. The kit's poison does.
INSTANTIATE_TEST_SUITE_P(NoInitcheck, AttentionTest, testing::Values(kWgmma), kNameOf);

TEST_P(AttentionTest, TakesLengthsThatAreNoMultipleOfATile) {
  for (const std::size_t tokens : {0U, 1U, 63U, 128U, 129U, 391U}) {
    for (const AttentionShape& shape : kinds(2, tokens)) {
      ASSERT_THAT(kg::run(Attention{GetParam().variant, shape}), kg::IsCorrect()) << describe(shape);
    }
  }
  EXPECT_THAT(kg::check_all(Attention{GetParam().variant, {3, 150, 128, true}}), kg::IsCorrect());
}

// More tiles than a card has SMs, so that a block that stays takes several, of unequal lengths. The reference
// is slow at this size, and a check of determinism computes it only once.
TEST_P(AttentionTest, TakesManyHeads) {
  for (const AttentionShape& shape : kinds(97, 261)) {
    ASSERT_THAT(kg::check_determinism(Attention{GetParam().variant, shape}), kg::IsCorrect())
        << describe(shape);
  }
}

TEST_P(AttentionTest, SurvivesLargeLogits) {
  // Logits in the hundreds, whose maximum jumps from tile to tile; then near 400, where several keys share a
  // row.
  for (const kg::Uniform& values : {kg::Uniform{-16, 16}, kg::Uniform{5.5, 6.5}}) {
    for (const AttentionShape& shape : kinds(1, 300)) {
      ASSERT_THAT(kg::run(Attention{GetParam().variant, shape, values}), kg::IsCorrect())
          << describe(shape) << ", from " << values.low;
    }
  }
}

using FusedAttentionTest = AttentionTest;
INSTANTIATE_TEST_SUITE_P(, FusedAttentionTest, testing::Values(kMma), kNameOf);
INSTANTIATE_TEST_SUITE_P(NoInitcheck, FusedAttentionTest, testing::Values(kWgmma), kNameOf);

// Each may be off by the bound, in opposite directions.
TEST_P(FusedAttentionTest, AgreesWithUnfused) {
  for (const AttentionShape& shape : kinds(2, 333)) {
    Attention fused{GetParam().variant, shape};
    fused.launch(nullptr);
    kg::Scratch<float> scores{shape.scores()};
    kg::Output<__half> unfused{shape.elements()};
    kernels::attention_unfused(
        {fused.q.device(), fused.k.device(), fused.v.device(), unfused.device(), shape}, scores.device(),
        nullptr);
    const std::vector<__half> others = unfused.download();
    const auto other = [&](std::size_t i, double, double bound) {
      return kg::Reference{__half2float(others[i]), 2 * bound};
    };
    ASSERT_THAT(fused.compare(other), kg::IsCorrect()) << describe(shape);
  }
}

using FusedAttentionNightly = AttentionTest;
INSTANTIATE_TEST_SUITE_P(, FusedAttentionNightly, testing::Values(kMma, kWgmma), kNameOf);

kg::Check launch_and_verify(Attention&& attention) {
  attention.launch(nullptr);
  return attention.verify() & attention.out.intact();
}

// Its scores would take 160 GB. The logits are large, or the output would be too near zero to tell from the
// bound.
TEST_P(FusedAttentionNightly, TakesASequenceWhoseScoresFitNoCard) {
  EXPECT_THAT(launch_and_verify(Attention{GetParam().variant, {1, 200'003, 64, true}, {-6, 6}}),
              kg::IsCorrect());
}

using AttentionEntryNoInitcheck = kg::GpuTest;

TEST_F(AttentionEntryNoInitcheck, PicksTheFusedVariantThatTheRunningCodeHas) {
  Attention best{Attend::best, {2, 200, 64}};
  EXPECT_THAT(kg::run(best), kg::IsCorrect());
  const auto launches = kg::launches_of([&](cudaStream_t stream) { best.launch(stream); });
  ASSERT_EQ(launches.size(), 1U);
  EXPECT_THAT(launches[0].symbol, HasSubstr(kernels::compiled_with_wgmma() ? "by_wgmma" : "by_mma"));
}

TEST_F(AttentionEntryNoInitcheck, RefusesWhatItCannotCompute) {
  const auto refuses = [](const char* words) {
    return testing::ThrowsMessage<std::invalid_argument>(HasSubstr(words));
  };
  EXPECT_THAT([] { kernels::attention({.shape = {1, 1, 96}}, nullptr); },
              refuses("96, and must be 64 or 128"));
  EXPECT_THAT([] { kernels::attention({.shape = {1, std::size_t{1} << 31U, 64}}, nullptr); },
              refuses("the limit on each"));
  const kg::Input<__half> odd{64, kg::Uniform{0, 1}, {"odd", 1}};
  EXPECT_THAT([&] { kernels::attention({.v = odd.device(), .shape = {1, 1, 64}}, nullptr); },
              refuses("16-byte boundary"));
}

}  // namespace
