// Every way for a GoogleTest program to end. The tests of `kernelgate test` run these one at a time.
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>

namespace {

class SkipsEverything : public testing::Environment {
 public:
  void SetUp() override {
    if (std::getenv("FAKE_GLOBAL_SKIP") != nullptr) GTEST_SKIP();
  }
};
const auto* const kEnvironment = testing::AddGlobalTestEnvironment(new SkipsEverything);

TEST(Fake, Passes) {
  const char* devices = std::getenv("CUDA_VISIBLE_DEVICES");
  std::cout << "sees " << (devices == nullptr ? "" : devices) << '\n';
  if (const char* what = std::getenv("FAKE_UNCHECKED"))
    std::ofstream{std::getenv("KERNELGATE_UNCHECKED_FILE")} << what << '\n';
}
TEST(Fake, WantsToBeFirst) {
  EXPECT_EQ(testing::UnitTest::GetInstance()->test_to_run_count(), 1);
}
TEST(Fake, Fails) {
  ADD_FAILURE() << "the planted failure";
}
TEST(Fake, Skips) {
  GTEST_SKIP() << "no GPU";
}
TEST(Fake, DeclaresASkip) {
  RecordProperty("declared_skip", "needs two GPUs");
  GTEST_SKIP();
}
TEST(Fake, ExitsEarly) {
  std::_Exit(0);
}

// Names that GoogleTest's own filter and CMake's lists cannot hold as they are.
template <class Type>
class Odd : public testing::Test {};
struct OddNames {
  template <class Type>
  static std::string GetName(int index) {  // NOLINT(readability-identifier-naming): GoogleTest's name
    return std::array{"unsigned int", "v1.5-µ", "a;b]==]${c}", "std::pair<*>"}.at(
        static_cast<std::size_t>(index));
  }
};
using OddTypes = testing::Types<char, short, int, long>;
TYPED_TEST_SUITE(Odd, OddTypes, OddNames);
TYPED_TEST(Odd, Runs) {
  EXPECT_EQ(std::getenv("FAKE_ODD_FAILS"), nullptr);
}

class BrokenSuite : public testing::Test {
 protected:
  static void SetUpTestSuite() { GTEST_SKIP(); }
};
TEST_F(BrokenSuite, NeverRuns) {
  ADD_FAILURE();
}

}  // namespace
