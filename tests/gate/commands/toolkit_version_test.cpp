#include "gate/support.hpp"

namespace {

using namespace support;

class ToolkitVersion : public CommandTest {
 protected:
  // The suite.json of a project in which CMake has these variables.
  std::string suite_with(const std::string& definitions) {
    write("times.json", "{}");
    EXPECT_THAT(shell("cp $SOURCE/tests/gate/rehearsal/CMakeLists.txt . && "
                      "cmake -B build -G Ninja -DKERNELGATE_GPU=none " +
                      definitions),
                exits(0));
    return read("build/kernelgate/suite.json");
  }
};

TEST_F(ToolkitVersion, IsNotClangs) {
  EXPECT_THAT(
      suite_with("-DCMAKE_CUDA_COMPILER_VERSION=19.1.7 -DCMAKE_CUDA_COMPILER_TOOLKIT_VERSION=12.6.85"),
      HasSubstr(R"("toolkit_version": "12.6.85")"));
}

TEST_F(ToolkitVersion, IsEmptyWithoutTheCudaLanguage) {
  EXPECT_THAT(suite_with(""), HasSubstr(R"("toolkit_version": "")"));
}

}  // namespace
