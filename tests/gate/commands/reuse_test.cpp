// What a pull request spares itself: compiling, running, and the card.
#include "gate/commands/pull_request.hpp"

namespace {

using namespace kg::gate;
using namespace support;

// Its compiler launcher notes each source that is really compiled. It also insists on ccache's safe mode.
class Reuse : public PullRequest {
 protected:
  void SetUp() override {
    PullRequest::SetUp();
    fs::permissions(write("launcher",
                          "#!/bin/sh\nfor last; do :; done\necho $last >> $HERE/compiled\n[ $CCACHE_DEPEND ] "
                          "|| exit\nexec \"$@\"\n"),
                    fs::perms::owner_all);
    write("project/common.h", "// first words\n");
    write("project/other.c", "#include \"common.h\"\nconst char* where(void) { return __FILE__; }\n");
    describe_with("");
    commit();
  }
  void describe_with(const std::string& more) {
    describe_programs("one two",
                      "target_sources(one PRIVATE other.c)\n"
                      "set_property(TARGET one two PROPERTY C_COMPILER_LAUNCHER $ENV{HERE}/launcher)\n" +
                          more);
  }
  // The names of the base's sources.
  [[nodiscard]] std::vector<std::string> compiled() const {
    std::vector<std::string> names;
    for (const std::string& line : lines_of(read("compiled"))) {
      if (line.find("/cache/") != std::string::npos) names.push_back(fs::path{line}.filename());
    }
    return names;
  }
};

TEST_F(Reuse, AFirstBaseCompilesOnlyWhatDiffers) {
  write("project/reader.c",
        "#include <stdio.h>\nFILE* opened(const char* path) { return fopen(path, \"r\"); }");
  describe_with("target_sources(two PRIVATE reader.c)\nset_property(TARGET one PROPERTY UNITY_BUILD ON)");
  commit();
  set_time("two", "103.0");
  EXPECT_THAT(verbose(), AllOf(exits(1, "+3.0%"), exits(1, "not run: perf.one\n")));
  EXPECT_THAT(compiled(), testing::ElementsAre("main.c"));
  // The base's objects are its own, whatever the change's become.
  set_time("two", "100.0");
  set_time("one", "105.0");
  EXPECT_THAT(verbose(), exits(1, "+5.0%"));
}

TEST_F(Reuse, TakesNoObjectWhoseGeneratedHeaderDiffers) {
  write("project/scale.in", "#undef SCALE\n#define SCALE 1\n");
  describe_with(
      "add_custom_command(OUTPUT scale.h COMMAND cp ${CMAKE_SOURCE_DIR}/scale.in scale.h DEPENDS scale.in)\n"
      "target_sources(two PRIVATE scale.h)\ntarget_compile_options(two PRIVATE -include "
      "${CMAKE_BINARY_DIR}/scale.h)");
  commit();
  write("project/scale.in", "#undef SCALE\n#define SCALE 2\n");
  EXPECT_THAT(ci(), exits(1, "+100.0%"));
}

TEST_F(Reuse, TakesNoObjectThatADeletedHeaderWouldChange) {
  write("project/first/scale.h", "#define FACTOR 1\n");
  write("project/second/scale.h", "#define FACTOR 2\n");
  write("project/two.h", "#include <scale.h>\n#define NAME \"two/k\"\n#define TIME 100.0 * FACTOR\n");
  describe_with("target_include_directories(two PRIVATE first second)");
  commit();
  fs::remove(path("project/first/scale.h"));
  EXPECT_THAT(ci(), exits(1, "+100.0%"));
}

TEST_F(Reuse, TheBaseStillReadsItsOwnDataByItsSourcesPath) {
  write("project/reader.c", R"(#include <stdio.h>
#include <string.h>
const char* where(void);
double scale(void) {
  char path[4096];
  double value = 0;
  strcpy(strrchr(strcpy(path, where()), '/'), "/input.dat");
  return fscanf(fopen(path, "r"), "%lf", &value) == 1 ? value : 0;
})");
  write("project/one.h", "double scale(void);\n#define NAME \"one/k\"\n#define TIME 100 * scale()\n");
  describe_with("target_sources(one PRIVATE reader.c)");
  commit();
  write("project/input.dat", "2");
  EXPECT_THAT(ci(), exits(1, "+100.0%"));
}

TEST_F(Reuse, AnEditThatLeavesTheCodeAsItIsRunsNothing) {
  write("project/common.h", "// other\n// words\nstatic inline int unused(void) { return 1; }\n");
  EXPECT_THAT(in_project("CFLAGS=-g kernelgate ci --base main"), exits(0, "2 unchanged"));
  write("project/common.h", "int used = 1;\n");
  EXPECT_THAT(verbose(), exits(0, "not run: perf.two\n"));
}

TEST_F(Reuse, AChangeToTheDocsNeedsNoCard) {
  write("project/README.md", "more words");
  ASSERT_THAT(ci(), exits(0, "2 unchanged"));
  write("machine.json", R"({"gpus": []})");
  EXPECT_THAT(ci(), exits(0, "2 unchanged"));
  EXPECT_THAT(in_project("kernelgate report build/kernelgate/verdict.json --expect h100"), exits(0));
  set_time("two", "100.1");
  EXPECT_THAT(ci(), exits(3));
}

}  // namespace
