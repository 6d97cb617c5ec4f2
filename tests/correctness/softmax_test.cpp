#include "workloads/softmax.hpp"

#include <cmath>
#include <kernelgate/test.hpp>

#include "workloads/memory.hpp"

namespace {

using workloads::Softmax;

struct Variant {
  const char* name;
  workloads::SoftmaxKernel kernel;
  std::size_t longest_row = SIZE_MAX;
};

const auto kVariants = testing::Values(
    Variant{"three_passes", kernels::softmax_three_passes}, Variant{"online", kernels::softmax_online},
    Variant{"in_registers", kernels::softmax_in_registers, kernels::kLongestRowInRegisters});
const auto kNameOf = [](const auto& variant) { return variant.param.name; };

using SoftmaxTest = kg::GpuTestWithParam<Variant>;
INSTANTIATE_TEST_SUITE_P(, SoftmaxTest, kVariants, kNameOf);

TEST_P(SoftmaxTest, TakesAnyShapeAndAlignment) {
  std::vector<kg::Shape> shapes = kg::awkward_shapes();
  shapes.insert(shapes.end(), {{3, 512}, {3, 516}, {3, 2049}, {2, 16380}, {2, 16383}, {2, 16384}});
  for (const auto [rows, columns] : shapes) {
    if (columns > GetParam().longest_row) continue;
    ASSERT_THAT(kg::check_bounds(Softmax{GetParam().kernel, rows, columns}), kg::IsCorrect())
        << rows << "x" << columns;
  }
  for (const std::size_t offset : kg::pointer_offsets<float>()) {
    ASSERT_THAT(kg::run(Softmax{GetParam().kernel, 3, 1024, {-8, 8}, offset, 0}), kg::IsCorrect());
    ASSERT_THAT(kg::run(Softmax{GetParam().kernel, 3, 1024, {-8, 8}, 0, offset}), kg::IsCorrect());
  }
  EXPECT_THAT(kg::check_all(Softmax{GetParam().kernel, 67, 4096}), kg::IsCorrect());
  EXPECT_THAT(kg::check_values(Softmax{GetParam().kernel, 3, 97}), kg::IsCorrect());
}

TEST_P(SoftmaxTest, SurvivesLargeAndMaskedLogits) {
  for (const kg::Uniform& values :
       {kg::Uniform{-200, 200}, kg::Uniform{1e4, 1e4 + 8}, kg::Uniform{-1e4 - 8, -1e4}}) {
    ASSERT_THAT(kg::run(Softmax{GetParam().kernel, 5, 5000, values}), kg::IsCorrect())
        << "from " << values.low;
  }

  // In place, with a mask so long that each thread starts on nothing else.
  constexpr std::size_t kColumns = 5000;
  std::vector<float> row(kColumns, -INFINITY);
  row[4500] = 1;
  row[4999] = 2;
  kg::InOut<float> data{row};
  GetParam().kernel({data.device(), data.device(), 1, kColumns}, nullptr);
  EXPECT_THAT(workloads::compare_with_softmax(data, row, kColumns) & data.intact(), kg::IsCorrect());
  EXPECT_EQ(data.download().at(0), 0);
  EXPECT_NEAR(data.download().at(4999), 0.7310586, 1e-6);
}

using SoftmaxEntry = kg::GpuTest;

TEST_F(SoftmaxEntry, TakesRowsThatDoNotFitInRegisters) {
  constexpr std::size_t kLongest = kernels::kLongestRowInRegisters;
  EXPECT_THAT(kg::run(Softmax{kernels::softmax, 2, kLongest}), kg::IsCorrect());
  EXPECT_THAT(kg::run(Softmax{kernels::softmax, 2, kLongest + 1}), kg::IsCorrect());
  EXPECT_THAT([] { kernels::softmax_in_registers({nullptr, nullptr, 2, kLongest + 1}, nullptr); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("16385 floats does not fit")));
}

using SoftmaxNightly = kg::GpuTestWithParam<Variant>;
INSTANTIATE_TEST_SUITE_P(, SoftmaxNightly, kVariants, kNameOf);

TEST_P(SoftmaxNightly, PassesTwoToThe32Elements) {
  constexpr std::size_t kColumns = 4096;
  constexpr std::size_t kRows = workloads::kPast32Bits / kColumns + 1;
  KERNELGATE_REQUIRE(workloads::device_has_room_for(kRows * kColumns * sizeof(float)),
                     "needs 16.3 GiB of free memory");
  kg::InOut<float> data{kRows * kColumns, kg::Uniform{-8, 8}};
  GetParam().kernel({data.device(), data.device(), kRows, kColumns}, nullptr);
  EXPECT_THAT(workloads::compare_with_softmax(data, data, kColumns) & data.intact(), kg::IsCorrect());
}

}  // namespace
