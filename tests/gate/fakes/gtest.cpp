// Every way for a GoogleTest program to end. The tests of `kernelgate test` run these one at a time.
#include <gtest/gtest.h>

#include <cstdlib>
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

class BrokenSuite : public testing::Test {
 protected:
  static void SetUpTestSuite() { GTEST_SKIP(); }
};
TEST_F(BrokenSuite, NeverRuns) {
  ADD_FAILURE();
}

}  // namespace
