// A program is left out only if nothing that it is built from, loads or reads differs, and none is stale.
#include "gate/commands/checkout.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class WhatRuns : public Checkout {
 protected:
  WhatRuns() {
    write("project/main.c", R"(#include <fcntl.h>
#include <stdio.h>
#include <string.h>
int cost(void);
int main(int count, char** words) {
  if (count < 2 || strncmp(words[1], "--benchmark_out=", 16)) return puts("gelu") < 0;
  return dprintf(creat(words[1] + 16, 0600), "{\"benchmarks\": [{\"name\": \"gelu\", \"real_time\": %d}]}", cost()) < 0;
})");
  }
  // Each program is main.c with a source of its own name.
  void declare_programs(const std::map<std::string, std::string>& sources,
                        const std::string& more = "") const {
    std::string lines = "enable_language(C)\n";
    for (const auto& [name, source] : sources) {
      write("project/" + name + ".c", source + '\n');
      lines +=
          fmt::format("add_executable({0} main.c {0}.c)\nkernelgate_add_benchmark({0} PROGRAM {0})\n", name);
    }
    declare(lines + more, "");
  }
  [[nodiscard]] std::vector<std::string> slower() const {
    std::vector<std::string> programs;
    for (const Row& row : summary().benchmarks) {
      if (row.status == Status::slower) programs.push_back(row.program);
    }
    return programs;
  }
};

TEST_F(WhatRuns, IsEveryProgramThatCanReachWhatChanged) {
  declare_programs(
      {{"closed",
        "#include <dlfcn.h>\nvoid nvtxInitOnce(void) { dlopen(0, 0); }\nint cost(void) { return 100; }"},
       {"embeds",
        R"(__asm__("text: .incbin \"../time.md\""); extern const char text[]; int cost(void) { return 100 * (text[0] - '0'); })"},
       {"links", "int time_of(void); int cost(void) { return time_of(); }"},
       {"loads",
        "#include <dlfcn.h>\nvoid nvtxInitOnce(void) { dlopen(0, 0); }\nint cost(void) { return ((int "
        "(*)(void))dlsym(dlopen(\"./libtime.so\", "
        "RTLD_NOW), \"time_of\"))(); }"},
       {"probes",
        "#if __has_include(\"slow.h\")\nint cost(void) { return 200; }\n#else\nint cost(void) { return 100; "
        "}\n#endif"},
       {"reads",
        "#include <stdio.h>\nint cost(void) { return 100 * (getc(fopen(\"../time.md\", \"r\")) - '0'); }"},
       {"scripted", "extern char scale[]; int cost(void) { return 100 * (int)(long)scale; }"}},
      "set_property(TARGET closed PROPERTY RULE_LAUNCH_LINK \"sh ${CMAKE_SOURCE_DIR}/keep "
      "${CMAKE_BINARY_DIR}/closed.device_link.o\")\n"
      "file(STRINGS time.md factor)\nadd_library(time SHARED time.c)\ntarget_compile_definitions(time "
      "PRIVATE N=${factor})\n"
      "target_link_directories(links PRIVATE ${CMAKE_BINARY_DIR})\ntarget_link_libraries(links "
      "-ltime)\nadd_dependencies(links time)\n"
      "target_link_options(scripted PRIVATE -no-pie "
      "${CMAKE_SOURCE_DIR}/scale.ld)\ntarget_compile_options(scripted PRIVATE -fno-pie)");
  write("project/keep", "echo $$ >$1; shift; exec \"$@\"");
  write("project/time.c", "int time_of(void) { return 100 * N; }");
  prepare(
      "echo 1 >time.md && echo 'scale = 1;' >scale.ld && commit && echo 2 >time.md && echo 'scale = 2;' "
      ">scale.ld");
  write("project/slow.h", "");
  EXPECT_THAT(ci("--base main --verbose"),
              AllOf(exits(1, "so not run: perf.closed\n"), exits(1, "reads (it calls fopen)")));
  EXPECT_THAT(slower(), testing::ElementsAre("embeds", "links", "loads", "probes", "reads", "scripted"));
}

TEST_F(WhatRuns, IsAScriptWhateverFileChanges) {
  set_time("$(cat $top/README.md $top/docs/* $top/baselines/*.json 2>/dev/null | wc -l)00");
  prepare("mkdir docs baselines && echo >docs/one && commit");
  EXPECT_THAT(ci(), exits(0, "1 unchanged"));
  for (const std::string file : {"README.md", "docs/new", "baselines/shapes.json"})
    EXPECT_THAT(
        run(fmt::format("echo {{}} >{0}; kernelgate ci --base main; code=$?; rm {0}; exit $code", file)),
        is_twice_as_slow())
        << file;
  EXPECT_THAT(
      run("git update-index --assume-unchanged docs/one && echo >>docs/one && kernelgate ci --base main"),
      is_twice_as_slow());
}

TEST_F(WhatRuns, IsBuiltEvenOutsideAllAndNeverStale) {
  declare_programs({{"user", "int cost(void) { return 100; }"}},
                   "set_property(TARGET user PROPERTY EXCLUDE_FROM_ALL ON)");
  prepare(
      "commit && cmake -B build -G Ninja && ninja -C build user && kernelgate update --build build --yes && "
      "commit");
  write("project/user.c", "int cost(void) { return 200; }");
  const auto is_refused = [](int code) { return exits(code, "The build is out of date: "); };
  EXPECT_THAT(run("ctest --test-dir build"), is_refused(8));
  EXPECT_THAT(run("kernelgate update --build build --yes"), is_refused(3));
  EXPECT_THAT(ci("--base main"), is_twice_as_slow());
}

TEST_F(WhatRuns, IsRebuiltInASuperbuild) {
  declare(
      "include(ExternalProject)\nExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner "
      "CONFIGURE_COMMAND \"\" INSTALL_COMMAND \"\" "
      "BUILD_COMMAND cp <SOURCE_DIR>/bench ${CMAKE_BINARY_DIR})\nadd_executable(bench "
      "IMPORTED)\nadd_dependencies(bench inner)\n"
      "set_property(TARGET bench PROPERTY IMPORTED_LOCATION "
      "${CMAKE_BINARY_DIR}/bench)\nkernelgate_add_benchmark(user PROGRAM bench)",
      "");
  set_time("100", "project/inner/bench");
  prepare("commit && cmake -B build -G Ninja && ninja -C build");
  set_time("200", "project/inner/bench");
  EXPECT_THAT(ci(), is_twice_as_slow());
  EXPECT_THAT(run("commit && kernelgate bisect --build build --good HEAD~ --bad HEAD user"),
              exits(0, "The culprit is"));
}

}  // namespace
