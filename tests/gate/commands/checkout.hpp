// A user's repository whose benchmark is a shell script, so that no test waits for a compiler.
#pragma once

#include "gate/commands/runner.hpp"

namespace support {

class Checkout : public Project {
 protected:
  Checkout() {
    write("project/.gitignore", "build*/\n");
    write("gitconfig", "[protocol \"file\"]\nallow = always\n[init]\ndefaultBranch = main\n");
    declare("");
    set_time("100");
    EXPECT_THAT(run("git init -q"), exits(0));
  }

  // `more` follows the call that adds the benchmark `user`, to which `options` are given.
  void declare(const std::string& more, const std::string& options = "PROGRAM bench.sh") const {
    const std::string rehearsal = kg::gate::read_file(source_path("tests/gate/rehearsal/CMakeLists.txt"));
    write("project/CMakeLists.txt",
          rehearsal.substr(0, rehearsal.find("file(COPY")) +
              "add_executable(KernelGate::kernelgate IMPORTED)\n"
              "set_property(TARGET KernelGate::kernelgate PROPERTY IMPORTED_LOCATION "
              "$ENV{BUILD}/bin/kernelgate)\n"
              "include($ENV{SOURCE}/gate/cmake/KernelGateFunctions.cmake)\n" +
              (options.empty() ? "" : "kernelgate_add_benchmark(user " + options + ")\n") + more + '\n');
  }
  // `time` is shell text, which each run works out anew. $top is the script's folder.
  void set_time(const std::string& time, const std::string& file = "project/bench.sh") const {
    write(file, R"(#!/bin/sh
top=$(dirname "$0")
for word; do [ "${word%%=*}" != --benchmark_out ] || out=${word#*=}; done
[ "$out" ] || exec echo gelu
echo "{\"benchmarks\": [{\"name\": \"gelu\", \"time_unit\": \"us\", \"real_time\": )" +
                    time + R"(}]}" >"$out")" + "\n");
    fs::permissions(path(file), fs::perms::owner_all);
  }
  [[nodiscard]] kg::gate::Exit run(const std::string& line) const {
    return in_project(
        "export GIT_CONFIG_GLOBAL=$HERE/gitconfig; commit() { git add -A && git commit -qm next "
        "--allow-empty; }; " +
        line);
  }
  void prepare(const std::string& line) const { ASSERT_THAT(run(line), exits(0)); }
  void commit() const { prepare("commit"); }
  [[nodiscard]] kg::gate::Exit ci(const std::string& options = "--base main") const {
    return run("kernelgate ci " + options);
  }
};

inline auto is_twice_as_slow() {
  return exits(1, "+100.0%");
}

}  // namespace support
