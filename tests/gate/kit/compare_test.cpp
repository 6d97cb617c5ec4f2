// The kit's comparisons and their messages, on host arrays.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <atomic>
#include <cmath>
#include <kernelgate/test.hpp>
#include <limits>

#include "check/comparison_rules.hpp"
#include "check/sampling.hpp"

namespace {

using kg::Fault;
using kg::HasFault;
using kg::IsCorrect;
using testing::HasSubstr;
using testing::Not;

template <class T, class Expected>
kg::Check one(T actual, Expected expected, const kg::Tolerance& tolerance,
              const kg::CompareOptions& options = {}) {
  return kg::compare(&actual, 1, [&](std::size_t) { return expected; }, tolerance, options);
}

template <class T>
class FloatingTest : public testing::Test {
 protected:
  static T from(float value) { return static_cast<T>(value); }
  static T steps_above(float value, std::uint64_t steps) {
    return kg::from_bits<T>(kg::to_bits(from(value)) + steps);
  }
};
using FloatingTypes = testing::Types<float, double, __half, __nv_bfloat16>;
TYPED_TEST_SUITE(FloatingTest, FloatingTypes);

TYPED_TEST(FloatingTest, CountsUlpsInItsOwnType) {
  EXPECT_THAT(one(this->from(1.5F), 1.5, kg::Bitwise{}), IsCorrect());
  EXPECT_THAT(one(this->steps_above(1.5F, 1), 1.5, kg::Bitwise{}), Not(IsCorrect()));
  EXPECT_THAT(one(this->steps_above(1.5F, 2), 1.5, kg::Ulps{2}), IsCorrect());
  EXPECT_THAT(one(this->steps_above(1.5F, 3), 1.5, kg::Ulps{2}), Not(IsCorrect()));
  EXPECT_THAT(one(this->from(-0.0F), 0.0, kg::Bitwise{}), Not(IsCorrect()));
  EXPECT_THAT(one(this->steps_above(-0.0F, 1), 0.0, kg::Ulps{1}), IsCorrect());
}

TYPED_TEST(FloatingTest, NanAndInfinityPassNoTolerance) {
  const TypeParam nan = this->from(std::numeric_limits<float>::quiet_NaN());
  const TypeParam infinity = this->from(std::numeric_limits<float>::infinity());
  for (const kg::Tolerance& tolerance :
       std::vector<kg::Tolerance>{kg::Bitwise{}, kg::Ulps{~0ULL}, kg::Near{1e300, 1}}) {
    EXPECT_FALSE(one(nan, 1.0, tolerance).ok() || one(nan, nan, tolerance).ok() ||
                 one(infinity, 1.0, tolerance).ok());
    EXPECT_FALSE(one(nan, 1.0, tolerance, {.allow_nan = true}).ok());
    EXPECT_TRUE(one(nan, nan, tolerance, {.allow_nan = true}).ok() &&
                one(infinity, infinity, tolerance).ok());
  }
}

TEST(Compare, RoundsAReferenceToNearestEven) {
  EXPECT_THAT(one(__half{2048.0F}, 2049.0, kg::Bitwise{}), IsCorrect());
  EXPECT_THAT(one(__half{2052.0F}, 2051.0, kg::Bitwise{}), IsCorrect());
  EXPECT_THAT(one(__nv_bfloat16{256.0F}, 257.0, kg::Bitwise{}), IsCorrect());
  EXPECT_THAT(one(std::numeric_limits<float>::infinity(), 1e39, kg::Bitwise{}), IsCorrect());
}

TEST(Compare, KeepsEveryBitOfAnInteger) {
  constexpr std::uint64_t kLarge = (1ULL << 63U) + 1;
  EXPECT_THAT(one(kLarge, kLarge, kg::Bitwise{}), IsCorrect());
  EXPECT_THAT(one(kLarge, kLarge + 1, kg::Near{0.5}), Not(IsCorrect()));
  EXPECT_THAT(one(std::uint8_t{0}, 256, kg::Bitwise{}), Not(IsCorrect()));
  EXPECT_THAT(one(std::int8_t{-1}, 1, kg::Ulps{2}), IsCorrect());
}

TEST(Compare, AddsAbsoluteAndRelativeTolerances) {
  EXPECT_THAT(one(101.4, 100.0, kg::Near{0.5, 0.01}), IsCorrect());
  EXPECT_THAT(one(101.6, 100.0, kg::Near{0.5, 0.01}), Not(IsCorrect()));
  EXPECT_THROW(one(1.0, 1.0, kg::Near{std::nan("")}), std::invalid_argument);
}

TEST(Compare, ASumsBoundFollowsItsLength) {
  const kg::Reference cancelling{0, 1000};
  EXPECT_THAT(one(0.005F, cancelling, kg::SumBound{100}), IsCorrect());
  EXPECT_THAT(one(0.005F, cancelling, kg::SumBound{50}), Not(IsCorrect()));
  EXPECT_THROW(one(1.0F, cancelling, kg::SumBound{1U << 24U}), std::invalid_argument);
  EXPECT_THROW(one(1.0F, 1.0, kg::SumBound{10}), std::invalid_argument);
}

// 10 rows of 100, all ones but for those that `is_wrong` picks. 7 is the poison.
template <class Pick>
kg::Check with_wrong(Pick is_wrong, float value = 2) {
  std::vector<float> values(1000, 1);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = is_wrong(i) ? value : 1;
  kg::detail::Array array =
      kg::detail::host_array("out", kg::element_type<float>(), values.data(), values.size());
  array.columns = 100;
  array.poison = kg::to_bits(7.0F);
  return kg::detail::compare_typed<float>(array, [](std::size_t) { return 1.0; }, kg::Bitwise{}, {});
}

TEST(Messages, NameThePattern) {
  EXPECT_THAT(with_wrong([](std::size_t i) { return i >= 850; }),
              HasFault(Fault::wrong_value, "only the tail, the last 150"));
  EXPECT_THAT(with_wrong([](std::size_t i) { return i / 100 == 3; }),
              HasFault(Fault::wrong_value, "only row 3"));
  EXPECT_THAT(with_wrong([](std::size_t i) { return i % 100 == 42; }),
              HasFault(Fault::wrong_value, "only column 42"));
  EXPECT_THAT(with_wrong([](std::size_t i) { return i % 32 == 5; }),
              HasFault(Fault::wrong_value, "only at steps of 32"));
  EXPECT_THAT(with_wrong([](std::size_t) { return true; }, 7),
              HasFault(Fault::never_written, "every element; 1000 never written"));
  EXPECT_THAT(with_wrong([](std::size_t i) { return i == 522; }),
              HasFault(Fault::wrong_value, "first: [522] (row 5, column 22) is 2"));
}

TEST(Messages, GiveTheCountTheWorstTheSeedAndTheRerun) {
  const kg::Check check = kg::compare(std::vector{1.0, 1.5, 9.0, 1.25}, std::vector(4, 1.0), kg::Near{0.1});
  EXPECT_THAT(check.describe(), testing::AllOf(HasSubstr("3 of 4 elements are wrong"),
                                               HasSubstr("first: [1]"), HasSubstr("worst: [2] is 9")));
  testing::StringMatchResultListener explanation;
  EXPECT_FALSE(IsCorrect().MatchAndExplain(check, &explanation));
  EXPECT_THAT(
      explanation.str(),
      testing::ContainsRegex("KERNELGATE_SEED=[0-9]+ .*kit_test --gtest_filter='Messages.GiveTheCount"));
}

TEST(Compare, CountsEachElementOnceAcrossBatchesAndThreads) {
  std::vector<std::uint8_t> values(5'000'001);
  for (std::size_t i = 7; i < values.size(); i += 1000) values[i] = 1;
  const auto compare_with = [&](const auto& reference) {
    return kg::compare(values.data(), values.size(), reference, kg::Bitwise{});
  };
  EXPECT_THAT(
      compare_with([](std::size_t) { return 0.0; }).describe(),
      HasSubstr(
          "5000 of 5000001 elements are wrong (bitwise)\n  pattern: only at steps of 1000\n  first: [7]"));
  EXPECT_THAT(compare_with([](std::size_t i) { return i % 1000 == 7 ? 1.0 : 0.0; }), IsCorrect());
  EXPECT_THROW(static_cast<void>(compare_with(
                   [](std::size_t i) { return i == 3'000'000 ? throw std::out_of_range{""} : 0.0; })),
               std::out_of_range);
}

TEST(Checks, ThatComparedNothingDoNotPass) {
  EXPECT_THAT(kg::Check{}, Not(IsCorrect()));
  EXPECT_THAT(kg::compare(std::vector{1.0F}, std::vector{1.0F, 2.0F}, kg::Bitwise{}),
              HasFault(Fault::wrong_value, "its reference 2"));
}

TEST(Sampling, AlwaysIncludesTheEdgesAndFollowsTheSeed) {
  constexpr std::size_t kCount = (std::size_t{1} << 32U) + 100000;
  const auto windows = kg::detail::sample_windows(kCount, 4096, 1, {123456789});
  for (const std::size_t edge : {std::size_t{0}, std::size_t{123456789}, (std::size_t{1} << 31U) - 1,
                                 std::size_t{1} << 32U, kCount - 1}) {
    EXPECT_TRUE(std::ranges::any_of(windows, [&](const auto& window) {
      return edge - window.first < window.count;
    })) << edge;
  }
  EXPECT_EQ(kg::detail::sample_windows(kCount, 4096, 1, {123456789}).at(5).first, windows.at(5).first);
  EXPECT_NE(kg::detail::sample_windows(kCount, 4096, 2, {123456789}).at(5).first, windows.at(5).first);
}

TEST(Sampling, BoundsTheWorkUnlessEveryElementIsAskedFor) {
  const std::vector<float> values(1U << 20U, 1);
  std::atomic<std::size_t> calls = 0;
  const auto reference = [&](std::size_t i) {
    ++calls;
    return i == values.size() - 1 ? 2.0 : 1.0;
  };
  EXPECT_THAT(kg::compare(values, reference, kg::Bitwise{}, {.samples = 1024}),
              HasFault(Fault::wrong_value, "sampled from 1048576"));
  EXPECT_LT(calls.exchange(0), 2048U);
  EXPECT_THAT(kg::compare(values, reference, kg::Bitwise{}, {.samples = kg::kEveryElement}),
              HasFault(Fault::wrong_value, "1 of 1048576"));
  EXPECT_EQ(calls, values.size());
}

TEST(Sampling, IsTheDefaultInBenchmarksOnly) {
  std::vector<std::uint8_t> values((1U << 23U) + 5, 1);
  values.at(values.size() - 1) = values.at(5'000'000) = 2;
  const auto compare = [&](const kg::CompareOptions& options) {
    return kg::compare(values, [](std::size_t) { return 1; }, kg::Bitwise{}, options);
  };
  EXPECT_THAT(compare({.benchmark_samples = 1024}),
              HasFault(Fault::wrong_value, "2 of 8388613 elements are"));
  const kg::detail::RulesScope benchmark{{.benchmark = true}};
  EXPECT_THAT(compare({}), HasFault(Fault::wrong_value, "sampled from 8388613 (KERNELGATE_SAMPLE_SEED="));
  EXPECT_THAT(compare({.samples = kg::kEveryElement}),
              HasFault(Fault::wrong_value, "2 of 8388613 elements are"));
}

TEST(Sampling, SaysSoWhenItPassesAndFollowsTheSeedThatItPrints) {
  const auto place_with = [](const char* seed) {
    setenv("KERNELGATE_SAMPLE_SEED", seed, 1);
    const std::size_t place = kg::sample_of("rows", 1'000'000, {.samples = 10}).at(3).first;
    unsetenv("KERNELGATE_SAMPLE_SEED");
    return place;
  };
  testing::internal::CaptureStderr();
  const std::size_t first = place_with("41");
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::ContainsRegex(R"(rows: sampled [0-9]+ of 1000000 \(KERNELGATE_SAMPLE_SEED=41\))"));
  EXPECT_EQ(place_with("41"), first);
  EXPECT_NE(place_with("42"), first);
  EXPECT_EQ(kg::sample_of("rows", 1'000'000).at(0).count, 1'000'000U);
}

TEST(Convergence, BoundsTheCountOnBothSidesAndTrustsOnlyTheTrueResidual) {
  const kg::ConvergenceLimits limits{10, 12, 1e-3, 1e-6};
  EXPECT_THAT(kg::check_convergence({11, 9e-4, 9e-4}, limits), IsCorrect());
  EXPECT_THAT(kg::check_convergence({9, 9e-4, 9e-4}, limits), HasFault(Fault::iteration_count));
  EXPECT_THAT(kg::check_convergence({13, 9e-4, 9e-4}, limits), HasFault(Fault::iteration_count));
  EXPECT_THAT(kg::check_convergence({11, 9e-4, std::nan("")}, limits), HasFault(Fault::not_converged));
  EXPECT_THAT(kg::check_convergence({11, 1e-4, 9e-4}, limits), HasFault(Fault::misreported_residual));
}

TEST(Sweeps, HoldTheSizesThatBreakKernels) {
  EXPECT_THAT(kg::awkward_sizes(96),
              testing::IsSupersetOf({0U, 1U, 3U, 5U, 31U, 33U, 95U, 96U, 97U, 385U, 10007U}));
  EXPECT_THAT(kg::awkward_shapes(), testing::Contains(testing::Field(&kg::Shape::rows, 65536U)));
  EXPECT_THAT(kg::pointer_offsets<float>(), testing::ElementsAre(0, 1, 2, 3));
}

TEST(RelativeL2, JudgesTheWholeArray) {
  const std::vector<float> reference{3, 4, 0, 0};
  const auto with = [&](float third) {
    return kg::compare(std::vector<float>{3, 4, third, 0}, reference, kg::RelativeL2{0.01});
  };
  EXPECT_THAT(with(0.049F), kg::IsCorrect());
  EXPECT_THAT(with(0.051F), kg::HasFault(kg::Fault::wrong_value,
                                         "error is 0.0102, and at most 0.01 is allowed\n  worst: [2]"));
  EXPECT_THAT(with(NAN), kg::HasFault(kg::Fault::wrong_value, "1 NaN"));
  EXPECT_THAT(with(INFINITY), kg::HasFault(kg::Fault::wrong_value));
  EXPECT_THROW(kg::compare(reference, reference, kg::RelativeL2{1}), std::invalid_argument);
}

TEST(RelativeL2, HoldsAtBothEndsOfTheRange) {
  for (const double scale : {0.0, 1e-300, 1e300}) {
    const std::vector<double> reference(50'000, scale);
    std::vector<double> actual = reference;
    EXPECT_THAT(kg::compare(actual, reference, kg::RelativeL2{1e-3}), kg::IsCorrect()) << scale;
    actual[40'000] = scale == 0 ? 1e-300 : 0;
    EXPECT_THAT(kg::compare(actual, reference, kg::RelativeL2{1e-3}), kg::HasFault(kg::Fault::wrong_value))
        << scale;
  }
}

TEST(RelativeL2, FailsAnUnwrittenElementThatTheNormWouldHide) {
  const std::vector<float> actual{1e30F, 1};
  kg::detail::Array array =
      kg::detail::host_array("out", kg::element_type<float>(), actual.data(), actual.size());
  array.poison = 0x3F800000;
  EXPECT_THAT(kg::detail::compare_typed<float>(array, std::vector<float>{1e30F, 0}, kg::RelativeL2{1e-3}, {}),
              kg::HasFault(kg::Fault::never_written));
}

}  // namespace
