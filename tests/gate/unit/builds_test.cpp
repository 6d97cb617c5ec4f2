// Paths, Ninja's files, presets and a child's output, without a project around them.
#include "builds/folders.hpp"
#include "formats/ninja.hpp"
#include "formats/presets.hpp"
#include "gate/support.hpp"
#include "support/watch.hpp"

namespace {

using namespace kg::gate;
using namespace support;
using testing::ElementsAre;

TEST(Folders, MoveOnlyWholePathsFromTheirStart) {
  const Folders own{"/src", "/src/out"};
  const Folders other = own.copy_in("/cache");
  for (const auto& [text, moved] :
       {std::pair{"/src", "/cache/tree/src"},
        {"^/src/.*", "^/cache/tree/src/.*"},
        {"-I/src/a:/src/out/b", "-I/cache/tree/src/a:/cache/tree/src/out/b"},
        {"file:///src '/src/a b'", "file:///cache/tree/src '/cache/tree/src/a b'"},
        {"/usr/src my/src /src-tools /srcs", "/usr/src my/src /src-tools /srcs"},
        {"<build>/src</build>", "<build>/src</build>"}})
    EXPECT_EQ(own.moved(text, other), moved);
  EXPECT_EQ((Folders{"/a/b/c/src", "/out"}.copy_in("/cache").build()), "/cache/build");
}

TEST(Ninja, StepsKeepEscapedNamesAndTheirKindsOfInput) {
  const NinjaFile file = parse_ninja(
      "rule LINK\n  command = cc $in\ntop = /b/\nbuild a$ b | ${top}c$:d: LINK x$$.o | y || z\n  FLAGS = "
      "-D$$ = 1\n");
  EXPECT_EQ(file.rules.at("LINK").at("command"), "cc $in");
  const NinjaStep& step = file.steps.at(0);
  EXPECT_THAT(step.outputs, ElementsAre("a b", "/b/c:d"));
  EXPECT_THAT(step.inputs, ElementsAre("x$.o", "y"));
  EXPECT_THAT(step.earlier, ElementsAre("z"));
  EXPECT_EQ(step.variables.at("FLAGS"), "-D$ = 1");
}

TEST(Presets, InheritAndExpandAsCMakeDoes) {
  const auto read = [](const fs::path& file) -> std::string {
    if (file == "/p/CMakePresets.json")
      return R"({"include": ["ci/more.json"], "configurePresets": [{"name": "c", "environment": {"A": "${sourceDirName}", "B": "1"}}],
                 "testPresets": [{"name": "t", "inherits": ["one", "two"], "configurePreset": "c", "environment": {"B": null}}]})";
    return file != "/p/ci/more.json" ? "" : R"({"testPresets": [
        {"name": "one", "environment": {"PATH": "${fileDir}:$penv{PATH}"}, "filter": {"exclude": {"label": "$env{A}"}}},
        {"name": "two", "environment": {"PATH": "no"}, "filter": {"include": {"index": {"start": 2}}, "exclude": {"label": "no"}}}]})";
  };
  const TestPreset preset = parse_presets("/p", "t", {{"PATH", "/bin"}}, read).test.value_or(TestPreset{});
  EXPECT_EQ(preset.environment, (Overrides{{"A", "p"}, {"B", std::nullopt}, {"PATH", "/p/ci:/bin"}}));
  EXPECT_THAT(preset.filter, ElementsAre("-I", "2,,", "-LE", "p"));
}

TEST(TestEnvironment, IsModifiedAsCTestDoes) {
  const TestEnvironment test{{"A=1=2", "D=x"},
                             {"A=string_append:3", "B=path_list_prepend:/a", "C=unset:", "D=set:y",
                              "D=reset:", "E=cmake_list_append:e"}};
  EXPECT_EQ(test.applied_to({{"B", "/b"}, {"C", "c"}}),
            (Overrides{{"A", "1=23"}, {"B", "/a:/b"}, {"C", std::nullopt}, {"D", "x"}, {"E", "e"}}));
}

TEST(Watch, SeesOneOpeningAmongMoreThanTheSystemQueues) {
  const TemporaryFolder folder;
  for (const char* name : {"a", "b", "read", "unread"}) write_file(folder.path() / name, "");
  Watch watch{{folder.path() / "read", folder.path() / "unread"}};
  const std::string loop = "for i in $(seq 10000); do : <a; : <b; done; : <read";
  ASSERT_THAT(execute({.arguments = {"sh", "-c", loop}, .directory = folder.path()}), exits(0));
  EXPECT_THAT(watch.opened(), ElementsAre(folder.path() / "read"));
}

TEST(Process, DataIsWholeAndApartFromErrors) {
  const Exit exit =
      execute({.arguments = {"sh", "-c", "echo first; echo why >&2; head -c 140000000 /dev/zero; exit 1"},
               .output = Output::data});
  EXPECT_EQ(exit.output.size(), 140'000'006);
  EXPECT_EQ(exit.describe(), "exited with code 1:\nwhy");
}

}  // namespace
