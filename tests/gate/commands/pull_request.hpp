// A project for tests of `kernelgate ci`.
#pragma once

#include "gate/commands/runner.hpp"

namespace support {

// Two C programs that read no file and each report the time in a header of their own, and a test that is not
// the gate's.
class PullRequest : public Project {
 protected:
  void SetUp() override {
    write("project/main.c", R"(#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include HEADER
int main(int count, char** words) {
  if (count < 2 || strncmp(words[1], "--benchmark_out=", 16)) return puts(NAME) < 0;
  return dprintf(creat(words[1] + 16, 0600), "{\"benchmarks\": [{\"name\": \"%s\", \"real_time\": %f, \"time_unit\": \"us\"}]}", NAME, TIME * SCALE) < 0;
})");
    set_time("one", "100.0");
    set_time("two", "100.0");
    write("project/baselines/policy.json", R"({"paired_tolerance": "1%"})");
    write("project/README.md", "words");
    write("project/input.dat", "1");
    write("project/.gitignore", "build\n");
    describe_programs();
    ASSERT_THAT(in_project("git init -q -b main"), exits(0));
    commit();
  }

  void describe_programs(const std::string& names = "one two",
                         const std::string& more = "add_test(NAME plain COMMAND true)") {
    const std::string rehearsal = kg::gate::read_file(source_path("tests/gate/rehearsal/CMakeLists.txt"));
    write("project/CMakeLists.txt", rehearsal.substr(0, rehearsal.find("# times.json")) +
                                        "enable_language(C)\nforeach(name " + names + R"()
  add_executable(${name} main.c)
  target_compile_definitions(${name} PRIVATE "HEADER=\"${name}.h\"" SCALE=1)
  kernelgate_add_benchmark(${name} PROGRAM ${name})
endforeach()
)" + more + '\n');
  }
  void set_time(const std::string& program, const std::string& time, const std::string& name = "") {
    write("project/" + program + ".h",
          fmt::format("#define NAME \"{}\"\n#define TIME {}\n", name.empty() ? program + "/k" : name, time));
  }
  void commit() { ASSERT_THAT(in_project("git add -A && git commit -qm next --allow-empty"), exits(0)); }
  void update(const std::string& options = "") {
    ASSERT_THAT(
        in_project("cmake -B build -G Ninja && ninja -C build && kernelgate update --build build --yes " +
                   options),
        exits(0));
  }
  [[nodiscard]] kg::gate::Exit ci(const std::string& options = "--base main") const {
    return in_project("kernelgate ci " + options);
  }
  // Only this names what is unchanged.
  [[nodiscard]] kg::gate::Exit verbose() const { return ci("--base main --verbose"); }
};

}  // namespace support
