// What value sweeps generate, and how comparisons treat their results.
#include <cfloat>
#include <kernelgate/test.hpp>
#include <set>

#include "check/comparison_rules.hpp"
#include "check/value_trials.hpp"

namespace {

using kg::IsCorrect;
using kg::Values;
using kg::detail::RulesScope;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::Ge;
using testing::Gt;
using testing::HasSubstr;
using testing::Key;
using testing::Le;
using testing::Lt;
using testing::Not;

constexpr std::size_t kCount = 200;

template <class T>
kg::detail::SweptBuffer buffer(const kg::Uniform& values, const char* name = "in") {
  kg::detail::validate(kg::element_type<T>(), values);
  return {name, kCount, {kg::element_type<T>(), true, 7, values.low, values.high}, values.sweep};
}

// The values of each trial, by its name.
template <class T, class Result = T>
std::map<std::string, std::vector<double>> sweep(const kg::Uniform& values) {
  std::map<std::string, std::vector<double>> all;
  for (const auto& trial : kg::detail::value_trials({buffer<T>(values)}, {kg::element_type<Result>()})) {
    for (std::size_t i = 0; i < kCount; ++i) {
      all[trial.name].push_back(kg::decode(kg::element_type<T>(), trial.patterns.at(0).at(i)));
    }
  }
  return all;
}

TEST(ValueSweeps, HoldWhatTheirNamesSay) {
  const auto all = sweep<float>(kg::AnyValue{-1, 1});
  EXPECT_THAT(all.at("all positive"), Each(Gt(0)));
  EXPECT_THAT(all.at("all negative"), Each(Lt(0)));
  EXPECT_THAT(all.at("huge and negative"), Each(AllOf(Le(-0x1p39), Ge(-0x1p40))));
  EXPECT_THAT(all.at("subnormal"), AllOf(Each(AllOf(Gt(-FLT_MIN), Lt(FLT_MIN))), Not(Contains(0))));
  EXPECT_THAT(std::set(all.at("ties").begin(), all.at("ties").end()),
              testing::ElementsAre(-1, -0.5, 0, 0.5, 1));
  const auto negative = testing::Truly([](double value) { return std::signbit(value); });
  EXPECT_THAT(all.at("zeros alone"), AllOf(Each(0), Contains(negative), Contains(Not(negative))));
  EXPECT_EQ(all.at("one outlier at [199] of in").back(), 256);
  EXPECT_THAT(all.at("one NaN at [0] of in"), Contains(testing::IsNan()).Times(1));
  EXPECT_EQ(all.at("one -infinity at [0] of in").front(), -HUGE_VAL);
}

TEST(ValueSweeps, KeepToWhatWasPromised) {
  const auto expect_within = [](const auto& all, double low, double high) {
    EXPECT_GE(all.size(), 10U);
    for (const auto& [name, values] : all) EXPECT_THAT(values, Each(AllOf(Ge(low), Le(high)))) << name;
  };
  expect_within(sweep<float>(kg::AnyFinite{-1, 1}), -0x1p40, 0x1p40);
  expect_within(sweep<float>(kg::AnyFinite{-1, 1}.up_to(50)), -50, 50);
  expect_within(sweep<float, __half>(kg::AnyFinite{-1, 1}), -128, 128);
  expect_within(sweep<__nv_fp8_e4m3>(kg::AnyFinite{-1, 1}), -16, 16);
  expect_within(sweep<__half>(kg::AnyPositive{0.5, 2}), 0x1p-24, 128);
  expect_within(sweep<double>(kg::AnyInRange{-0.25, 3}), -0.25, 3);
  expect_within(sweep<int>(kg::AnyValue{0, 99}), 0, 99);
  expect_within(sweep<std::int8_t>(kg::AnyInRange{-128, 127}), -128, 127);
  EXPECT_THAT(sweep<float>(kg::Uniform{-1, 1}), testing::IsEmpty());
}

TEST(ValueSweeps, MakeAnOutlierInsideARange) {
  const std::vector<double> values = sweep<int>(kg::AnyInRange{0, 99}).at("one outlier at [0] of in");
  EXPECT_EQ(values.front(), 99);
  EXPECT_THAT(values, Contains(Gt(6)).Times(1));
}

TEST(ValueSweeps, CanBeNarrowed) {
  EXPECT_THAT(sweep<float>(kg::AnyFinite{-1, 1}.only(Values::tiny | Values::subnormal | Values::non_finite)),
              testing::ElementsAre(Key("subnormal"), Key("tiny")));
  EXPECT_THAT(sweep<float>(kg::AnyFinite{-1, 1}.except(Values::subnormal)),
              AllOf(Contains(Key("tiny")), Not(Contains(Key("subnormal")))));
}

TEST(ValueSweeps, PutANanInOneBufferAtATime) {
  const auto values = kg::AnyValue{-1, 1}.only(Values::non_finite);
  const auto trials = kg::detail::value_trials({buffer<float>(values, "a"), buffer<float>(values, "b")}, {});
  EXPECT_EQ(trials.size(), 12U);
  for (const auto& trial : trials) {
    EXPECT_EQ(trial.patterns.at(0).odd_index < kCount, trial.name.ends_with("of a"));
    EXPECT_EQ(trial.patterns.at(1).odd_index < kCount, trial.name.ends_with("of b"));
  }
}

TEST(ValueSweeps, RefuseAContradiction) {
  const auto says = [](const char* words) {
    return testing::ThrowsMessage<std::invalid_argument>(HasSubstr(words));
  };
  EXPECT_THAT([] { buffer<float>(kg::AnyPositive{0, 1}); }, says("must start above zero"));
  EXPECT_THAT([] { buffer<__half>(kg::AnyFinite{0, 1}.up_to(1e5)); }, says("no magnitude of half"));
  EXPECT_THAT([] { buffer<int>(kg::AnyFinite{0, 1}.up_to(5)); }, says("stay in their range"));
  EXPECT_THAT([] { buffer<void*>(kg::Uniform{0, 1}); }, says("list them in a std::vector"));
}

template <class T>
kg::Check one_result(T actual, double expected, const kg::Tolerance& tolerance) {
  return kg::compare(&actual, 1, std::vector{expected}, tolerance);
}

TEST(SweptResults, MayUnderflowButNotBeFlushed) {
  const kg::Near two_roundings{0, 0x1p-23};
  EXPECT_THAT(one_result(0x1p-140F + FLT_TRUE_MIN, 0x1p-140, two_roundings), Not(IsCorrect()));
  const RulesScope scope{{.swept = true}};
  EXPECT_THAT(one_result(0x1p-140F + FLT_TRUE_MIN, 0x1p-140, two_roundings), IsCorrect());
  EXPECT_THAT(one_result(0.0F, 0x1p-140, two_roundings), Not(IsCorrect()));
}

TEST(SweptResults, MayOverflowOnlyWhereTheirBoundDoes) {
  const RulesScope scope{{.swept = true}};
  const kg::Near near{0, 1e-3};
  EXPECT_THAT(one_result(__half{HUGE_VALF}, 65500, near) & one_result(__half{65504.0F}, 65530, near),
              IsCorrect());
  EXPECT_THAT(one_result(__half{HUGE_VALF}, 65000, near), Not(IsCorrect()));
  EXPECT_THAT(one_result(__half{-HUGE_VALF}, 1e6, near), Not(IsCorrect()));
  EXPECT_THAT(one_result(__half{65504.0F}, 1e6, near), Not(IsCorrect()));
  EXPECT_THAT(one_result(1.0F, HUGE_VAL, near), Not(IsCorrect()));
}

TEST(SweptResults, MayBeNanOnlyAfterAnInputThatIsNotFinite) {
  const RulesScope finite{{.swept = true}};
  EXPECT_THAT(one_result(NAN, NAN, kg::Near{1}), Not(IsCorrect()));
  const RulesScope non_finite{{.swept = true, .non_finite = true}};
  EXPECT_THAT(one_result(NAN, NAN, kg::Near{1}), IsCorrect());
  EXPECT_THAT(one_result(0.0F, NAN, kg::Near{1}), Not(IsCorrect()));
}

TEST(SweptResults, HaveAnAbsoluteToleranceThatGrowsWithThem) {
  kg::detail::Magnitudes ordinary;
  const RulesScope plain{{.ordinary = &ordinary}};
  EXPECT_THAT(one_result(2.0, 2, kg::Near{0.01}), IsCorrect());
  const RulesScope swept{{.swept = true, .ordinary = &ordinary}};
  EXPECT_THAT(one_result(2009.0, 2000, kg::Near{0.01}), IsCorrect());
  EXPECT_THAT(one_result(2011.0, 2000, kg::Near{0.01}), Not(IsCorrect()));
  EXPECT_THAT(one_result(1.011, 1, kg::Near{0.01}), Not(IsCorrect()));
  const RulesScope capped{{.swept = true, .ordinary = &ordinary, .most_growth = 100}};
  EXPECT_THAT(one_result(2009.0, 2000, kg::Near{0.01}), Not(IsCorrect()));
}

}  // namespace
