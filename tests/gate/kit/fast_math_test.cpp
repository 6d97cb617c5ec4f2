// Compiled with -ffast-math, under which isnan() is false and a NaN may compare equal to anything.
#include <kernelgate/test.hpp>

namespace {

TEST(FastMath, DoesNotHideANan) {
  const std::vector values{1.0F, kg::from_bits<float>(0x7FC00000)};
  EXPECT_THAT(kg::compare(values, std::vector{1.0F, 1.0F}, kg::Near{1e30}),
              kg::HasFault(kg::Fault::wrong_value, "1 NaN"));
  EXPECT_THAT(kg::compare(values, values, kg::Bitwise{}), kg::HasFault(kg::Fault::wrong_value, "1 NaN"));
}

}  // namespace
