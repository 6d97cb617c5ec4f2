#include "workloads/gemm.hpp"

#include <kernelgate/cuda/launches.hpp>
#include <kernelgate/test.hpp>

#include "workloads/memory.hpp"

namespace {

using kernels::GemmShape;
using testing::HasSubstr;
using testing::ThrowsMessage;
using workloads::Gemm;
using workloads::Offsets;
using workloads::QuantizedGemm;
using workloads::Unit;
using workloads::Values;

using Checker = kg::Check (*)(const kg::Workload&);

// One variant for one type.
struct Variant {
  std::string name;
  bool needs_aligned_rows;
  std::function<kg::Check(Checker, const GemmShape&, Values, const Offsets&)> check;
  std::function<void()> require_support;
};

template <class Make>
Variant variant(const std::string& name, Make make) {
  return {name, name.starts_with("wgmma"),
          [make](Checker checker, const GemmShape& shape, Values values, const Offsets& offsets) {
            auto multiplier = make();
            return [&]<class In>(const workloads::Multiplier<In>& typed) {
              return checker(Gemm<In>{typed, shape, values, offsets});
            }(multiplier)
                       .within(testing::PrintToString(std::array{shape.m, shape.n, shape.k}));
          },
          make};
}

const auto kPortableVariants = testing::Values(
    variant("naive", [] { return workloads::fp32(kernels::gemm_naive); }),
    variant("shared_tiles", [] { return workloads::fp32(kernels::gemm_shared_tiles); }),
    variant("register_tiles", [] { return workloads::fp32(kernels::gemm_register_tiles); }),
    variant("mma_fp16", workloads::mma<__half>), variant("mma_bf16", workloads::mma<__nv_bfloat16>),
    variant("mma_tf32", workloads::mma<float>), variant("mma_int8", workloads::mma<std::int8_t>));
const auto kHopperVariants = testing::Values(
    variant("wgmma_fp16", workloads::wgmma<__half>), variant("wgmma_bf16", workloads::wgmma<__nv_bfloat16>),
    variant("wgmma_tf32", workloads::wgmma<float>), variant("wgmma_int8", workloads::wgmma<std::int8_t>),
    variant("wgmma_fp8", workloads::wgmma<__nv_fp8_e4m3>));
const auto kNameOf = [](const auto& variant) { return variant.param.name; };

class GemmTest : public kg::GpuTestWithParam<Variant> {
 protected:
  void SetUp() override {
    kg::GpuTest::SetUp();
    if (HasFatalFailure()) return;
    try {
      GetParam().require_support();
    } catch (const kg::Unsupported& unsupported) {
      KERNELGATE_REQUIRE(false, unsupported.what());
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, GemmTest, kPortableVariants, kNameOf);
// initcheck does not see what the copy engine writes. The kit's poison does.
INSTANTIATE_TEST_SUITE_P(NoInitcheck, GemmTest, kHopperVariants, kNameOf);

TEST_P(GemmTest, IsExactOnWholeNumbersAndWithinItsBoundOnOthers) {
  // Rows of these are aligned in every type. They are empty, thin, ragged around each tile, and deeper than
  // the ring of stages.
  std::vector<GemmShape> shapes{{0, 8, 16},      {8, 0, 16},     {5, 8, 0},       {1, 8, 16},
                                {128, 256, 128}, {127, 264, 48}, {257, 136, 144}, {33, 40, 1040}};
  if (!GetParam().needs_aligned_rows) {
    shapes.insert(shapes.end(),
                  {{1, 1, 1}, {1, 97, 3}, {97, 1, 5}, {129, 257, 33}, {31, 33, 64}, {64, 64, 131}});
  }
  for (const GemmShape& shape : shapes) {
    for (const Values values : {Values::whole, Values::random}) {
      const Checker checker = values == Values::whole ? kg::run : kg::check_bounds;
      ASSERT_THAT(GetParam().check(checker, shape, values, {}), kg::IsCorrect());
    }
  }
  if (!GetParam().needs_aligned_rows) {
    for (const Offsets& offsets : {Offsets{1, 0, 0}, Offsets{0, 1, 0}, Offsets{0, 0, 1}}) {
      ASSERT_THAT(GetParam().check(kg::run, {40, 48, 64}, Values::whole, offsets), kg::IsCorrect());
    }
  }
  EXPECT_THAT(GetParam().check(kg::check_all, {130, 72, 80}, Values::random, {}), kg::IsCorrect());
  // More tiles than a card has SMs, in more than one band, so that a block that stays takes several.
  EXPECT_THAT(GetParam().check(kg::run, {2305, 2056, 80}, Values::whole, {}), kg::IsCorrect());
  // And deep ones, during which the results of the tile before are sent.
  EXPECT_THAT(GetParam().check(kg::run, {2, 17416, 1040}, Values::whole, {}), kg::IsCorrect());
}

using GemmNightly = GemmTest;
INSTANTIATE_TEST_SUITE_P(, GemmNightly, kPortableVariants, kNameOf);
INSTANTIATE_TEST_SUITE_P(Hopper, GemmNightly, kHopperVariants, kNameOf);

TEST_P(GemmNightly, WritesPastTwoToThe31ElementsAndTakesMoreTilesThanGridYCounts) {
  constexpr GemmShape kShape{(std::size_t{1} << 23U) + 129, 264, 16};
  KERNELGATE_REQUIRE(workloads::device_has_room_for(kShape.m * (kShape.n + kShape.k) * sizeof(float)),
                     "needs 9 GiB of free memory");
  const Checker once = [](const kg::Workload& workload) {
    workload.launch(nullptr);
    return workload.verify();
  };
  EXPECT_THAT(GetParam().check(once, kShape, Values::random, {}), kg::IsCorrect());
}

// The name of the one kernel that a right result came from.
template <class In>
std::string kernel_of(Gemm<In>&& gemm) {
  EXPECT_THAT(kg::run(gemm), kg::IsCorrect());
  return kg::launches_of([&](cudaStream_t stream) { gemm.launch(stream); }).at(0).symbol;
}

using GemmEntryNoInitcheck = kg::GpuTest;

TEST_F(GemmEntryNoInitcheck, PicksTheVariantByTheShapeAndTheRunningCode) {
  const auto fp32 = workloads::fp32(kernels::gemm_fp32);
  EXPECT_THAT(kernel_of(Gemm<float>{fp32, {64, 64, 64}}), HasSubstr("shared_tiles"));
  EXPECT_THAT(kernel_of(Gemm<float>{fp32, {1024, 1024, 8}}), HasSubstr("register_tiles"));

  const workloads::Multiplier<__half> fp16{kernels::gemm_tensor_cores<__half>, Unit::tensor_cores};
  EXPECT_THAT(kernel_of(Gemm<__half>{fp16, {65, 64, 64}}),
              HasSubstr(kernels::compiled_with_wgmma() ? "by_wgmma" : "by_mma"));
  EXPECT_THAT(kernel_of(Gemm<__half>{fp16, {64, 65, 64}}), HasSubstr("by_mma"));
  EXPECT_THAT(kernel_of(Gemm<__half>{fp16, {64, 64, 65}}), HasSubstr("by_mma"));
  EXPECT_THAT(kernel_of(Gemm<__half>{fp16, {64, 64, 64}, Values::random, {0, 1, 0}}), HasSubstr("by_mma"));
  if (kernels::tensor_cores_take<__nv_fp8_e4m3>()) {
    const workloads::Multiplier<__nv_fp8_e4m3> fp8{kernels::gemm_tensor_cores<__nv_fp8_e4m3>,
                                                   Unit::tensor_cores};
    EXPECT_THAT(kernel_of(Gemm<__nv_fp8_e4m3>{fp8, {65, 64, 64}}), HasSubstr("by_wgmma"));
  }
}

TEST_F(GemmEntryNoInitcheck, RefusesWhatItCannotCompute) {
  const auto refuses = [](const char* words) {
    return ThrowsMessage<std::invalid_argument>(HasSubstr(words));
  };
  EXPECT_THAT([] { kernels::gemm_fp32({.shape = {1, std::size_t{1} << 31U, 1}}, nullptr); },
              refuses("above the limit"));
  EXPECT_THAT([] { kernels::gemm_tensor_cores<std::int8_t>({.shape = {1, 1, 131072}}, nullptr); },
              refuses("could overflow"));

  const auto odd_rows = [] { kernels::gemm_wgmma<__half>({.shape = {8, 8, 7}}, nullptr); };
  if (kernels::compiled_with_wgmma()) {
    EXPECT_THAT(odd_rows, refuses("16-byte boundary"));
  } else {
    EXPECT_THAT(odd_rows, ThrowsMessage<kg::Unsupported>(HasSubstr("sm_90a")));
  }
  if (kernels::compiled_architecture() < 80) {
    EXPECT_THAT([] { kernels::gemm_tensor_cores<float>({.shape = {8, 8, 8}}, nullptr); },
                ThrowsMessage<kg::Unsupported>(HasSubstr("sm_80")));
  }
}

using QuantizedGemmNoInitcheck = kg::GpuTest;

TEST_F(QuantizedGemmNoInitcheck, IsExactInIntegers) {
  for (const GemmShape& shape :
       std::vector<GemmShape>{{1, 1, 1}, {3, 5, 0}, {33, 65, 257}, {130, 264, 528}}) {
    ASSERT_THAT(kg::check_all(QuantizedGemm{shape}), kg::IsCorrect())
        << shape.m << "x" << shape.n << "x" << shape.k;
  }
  EXPECT_THAT(kg::run(QuantizedGemm{{4, 4, 16}, {0, 0}}), kg::IsCorrect()) << "rows of zeros";
  EXPECT_THAT(kg::run(QuantizedGemm{{4, 4, 16}, {-3e-43, 3e-43}}), kg::IsCorrect()) << "subnormal scales";
}

TEST_F(QuantizedGemmNoInitcheck, IsWithinHalfAStepOfEachFactor) {
  constexpr std::size_t kSide = 48;
  QuantizedGemm gemm{{kSide, kSide, kSide}};
  gemm.launch(nullptr);
  // No magnitude is above 3, so no step is above 3 / 127. The other factor is at most 3, rounded or not.
  constexpr double kErrorOfATerm = 2 * 3 * (0.5 * 3 / 127);
  const std::vector<float> a = gemm.a.host();
  const std::vector<float> b = gemm.b.host();
  const auto in_floats = [&](std::size_t i) {
    return kernels::dot_reference(&a[i / kSide * kSide], &b[i % kSide * kSide], kSide).value;
  };
  EXPECT_THAT(kg::compare(gemm.c, in_floats, kg::Near{kSide * kErrorOfATerm}), kg::IsCorrect());
}

}  // namespace
