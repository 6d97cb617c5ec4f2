// Elements beyond the plain numbers: FP8, vectors, complex numbers and structs.
#include <cuComplex.h>
#include <cuda_fp8.h>

#include <complex>
#include <kernelgate/test.hpp>

#include "check/poison.hpp"

namespace {

struct Tagged {
  char tag;
  double weight;  // after seven bytes of padding
};

struct Particle {
  float mass;
  float charge;
};

}  // namespace

template <>
struct kg::MadeOf<Particle> : kg::Lanes<float> {};

namespace {

using kg::Fault;
using kg::HasFault;
using kg::IsCorrect;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

template <class T, class Expected>
kg::Check one_element(const T& actual, const Expected& expected, const kg::Tolerance& tolerance) {
  return kg::compare(&actual, 1, [&](std::size_t) { return expected; }, tolerance);
}

template <class T>
std::string name_of() {
  return kg::detail::type_name(kg::element_type<T>());
}

TEST(Types, AreToldApart) {
  EXPECT_EQ(name_of<__nv_fp8_e5m2>(), "e5m2");
  EXPECT_EQ(name_of<__nv_fp8x4_e4m3>(), "e4m3x4");
  EXPECT_EQ(name_of<float3>(), "floatx3");
  EXPECT_EQ(name_of<uchar4>(), "uint8x4");
  EXPECT_EQ(name_of<__half2>(), "halfx2");
  EXPECT_EQ(name_of<__nv_bfloat162>(), "bfloat16x2");
  EXPECT_EQ(name_of<cuDoubleComplex>(), "doublex2");
  EXPECT_EQ(name_of<std::complex<float>>(), "complex float");
  EXPECT_EQ(name_of<Particle>(), "floatx2");
  EXPECT_EQ(name_of<Tagged>(), "struct of 16 bytes");
  struct Mixed {
    float x;
    int y;
  };
  EXPECT_EQ(name_of<Mixed>(), "struct of 8 bytes");
}

TEST(Fp8, CountsUlpsAndSaturates) {
  EXPECT_THAT(one_element(__nv_fp8_e4m3{1.25F}, 1.0, kg::Ulps{2}), IsCorrect());
  EXPECT_THAT(one_element(__nv_fp8_e4m3{1.25F}, 1.0, kg::Ulps{1}), HasFault(Fault::wrong_value, "is 1.25"));
  EXPECT_THAT(one_element(__nv_fp8_e5m2{1.25F}, 1.0, kg::Ulps{1}), IsCorrect());
  EXPECT_THAT(one_element(__nv_fp8_e4m3{448.0F}, 1e6, kg::Near{0, 0.1}), IsCorrect());
  EXPECT_THAT(one_element(__nv_fp8_e4m3{416.0F}, 1e6, kg::Near{0, 0.1}), Not(IsCorrect()));
  EXPECT_THAT(one_element(kg::from_bits<__nv_fp8_e4m3>(0x7F), 448.0, kg::Ulps{9}),
              HasFault(Fault::wrong_value, "1 NaN"));
  EXPECT_THAT(one_element(kg::from_bits<__nv_fp8_e5m2>(0x7C), 57344.0, kg::Ulps{9}),
              HasFault(Fault::wrong_value, "is inf"));
  EXPECT_EQ(kg::unit_roundoff<__nv_fp8_e4m3>(), 0x1p-4);
}

TEST(Fp8, HasPoisonThatMeansWhatItSays) {
  using kg::detail::Shade;
  for (const kg::ElementType type : {kg::element_type<__nv_fp8_e4m3>(), kg::element_type<__nv_fp8_e5m2>()}) {
    for (unsigned mark = 1; mark <= kg::detail::kOutputMark; ++mark) {
      const auto value = [&](Shade shade) {
        return kg::decode(type, kg::detail::poison(type, shade, mark).key);
      };
      EXPECT_TRUE(std::isnan(value(Shade::nan)));
      EXPECT_TRUE(std::isfinite(value(Shade::huge)) && value(Shade::huge) >= 128);
      EXPECT_EQ(value(Shade::huge_negative), -value(Shade::huge));
    }
  }
}

TEST(Vectors, AreComparedLaneByLane) {
  EXPECT_THAT(one_element(float4{1, 2, 3, 4}, float4{1, 2, 3, 4}, kg::Bitwise{}), IsCorrect());
  EXPECT_THAT(one_element(float4{1, 2, 5, 6}, std::array{1.0, 2.0, 3.0, 4.0}, kg::Ulps{1}),
              HasFault(Fault::wrong_value, "[0], lane 2, is 5, expected 3"));
  EXPECT_THAT(one_element(int2{1, -2}, int2{1, -3}, kg::Bitwise{}),
              HasFault(Fault::wrong_value, "1 of 1 elements"));
  const std::array<kg::Reference, 2> sums{{{0, 1000}, {1, 1}}};
  EXPECT_THAT(one_element(Particle{0.005F, 1}, sums, kg::SumBound{100}), IsCorrect());
  EXPECT_THAT(one_element(Particle{0, 1.005F}, sums, kg::SumBound{100}),
              HasFault(Fault::wrong_value, "lane 1"));
}

TEST(ComplexNumbers, AreNearByTheirModulus) {
  const std::complex<double> expected{1000, 0};
  EXPECT_THAT(one_element(std::complex<float>{1000, 0.5F}, expected, kg::Near{0, 1e-3}), IsCorrect());
  EXPECT_THAT(one_element(cuComplex{1000, 0.5F}, expected, kg::Near{0, 1e-3}), IsCorrect());
  EXPECT_THAT(one_element(std::complex<float>{1000, 2}, expected, kg::Near{0, 1e-3}),
              HasFault(Fault::wrong_value, "imaginary part, is 2"));
}

TEST(Structs, AreComparedWithoutTheirPadding) {
  Tagged actual{};
  std::memset(&actual, 0x55, sizeof actual);
  actual.tag = 'a';
  actual.weight = 2;
  EXPECT_THAT(one_element(actual, Tagged{'b', 2}, kg::Bitwise{}), HasFault(Fault::wrong_value, "byte 0"));
  EXPECT_THAT([&] { one_element(actual, actual, kg::Ulps{1}); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("compare a member")));
#if __has_builtin(__builtin_clear_padding)
  EXPECT_THAT(one_element(actual, Tagged{'a', 2}, kg::Bitwise{}), IsCorrect());
#endif
}

TEST(Structs, HaveMembersWithTolerancesOfTheirOwn) {
  const std::vector<Tagged> values{{'a', 1}, {'b', 2.5}};
  const kg::detail::Array weights = kg::detail::member_array(
      kg::detail::host_array("out", kg::element_type<Tagged>(), values.data(), values.size()),
      kg::element_type<double>(), offsetof(Tagged, weight));
  const std::vector expected{1.0, 2.0};
  EXPECT_THAT(kg::detail::compare_typed<double>(weights, expected, kg::Near{0.5}, {}), IsCorrect());
  EXPECT_THAT(kg::detail::compare_typed<double>(weights, expected, kg::Near{0.4}, {}),
              HasFault(Fault::wrong_value, "[1] is 2.5"));
}

}  // namespace
