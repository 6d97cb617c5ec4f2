// What CMake declared in a build: its GPU, benchmark programs and kernels.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>
#include "model/pack.hpp"
#include "model/renames.hpp"
#include "model/trace.hpp"
#include "model/variables.hpp"

namespace kg::gate {

// Stands for the result file in a command.
inline constexpr std::string_view kOutMark = "{out}";

// What times a program's benchmarks.
enum class Harness : std::uint8_t {
  google_benchmark,  // with or without the kit
  nvbench,
  pytest,  // with our plug-in
  tracer,
  own  // the command writes a result file by itself
};

struct Program {
  std::string name;
  std::string target;  // "" if this build does not make it
  std::vector<std::string> command;
  std::filesystem::path baselines;
  Harness harness = Harness::google_benchmark;
  std::size_t gpus = 1;
  double timeout_s = 0;
  Renames renames;                   // of a base's program: from its benchmarks' names to today's
  TraceOptions trace;                // if the tracer times it
  std::vector<std::string> build;    // the command that builds it, if CMake does not
  std::vector<std::string> install;  // what pip is given for pytest's environment
  std::filesystem::path packages;    // where that has installed them, once the program is placed
  std::filesystem::path directory;   // that it runs in
  TestEnvironment environment;       // as its CTest test has it
  bool is_defined = false;           // an older KernelGate recorded neither of those two
  Overrides variables;               // all that it runs with, on top of our own environment

  [[nodiscard]] std::string test_name() const { return "perf." + name; }
  // Any other can neither list its benchmarks nor run only some.
  [[nodiscard]] bool speaks_google_benchmark() const { return harness == Harness::google_benchmark; }
};

// Without kOutMark, a command is traced.
Harness harness_of(const std::vector<std::string>& command);

struct Suite {
  std::filesystem::path build_dir;
  std::filesystem::path binary_dir;  // the same as CMake writes it, with links unresolved
  std::filesystem::path source_dir;
  std::string gpu = "native";  // a preset's, "native" for any, or "none"
  bool allow_newer_gpu = false;
  bool uses_kit = true;  // some of its programs link the checking or timing library
  std::string toolkit_version;
  std::string compiler_flags;
  std::string kernelgate;
  std::string cmake;
  std::string ctest;
  std::string generator;
  std::filesystem::path dependency_dir;  // where FetchContent puts what it fetches
  bool installs_as_it_builds = false;    // into CMAKE_INSTALL_PREFIX, as a superbuild does
  std::string preset;
  std::vector<std::string> given;                    // the cache variables that CMake's command line has set
  std::map<std::string, std::string> test_programs;  // their files, by their targets
  std::vector<std::string> sanitized;  // the targets of those that pull requests run under the sanitizer
  std::vector<std::string> sanitized_patterns;  // of other tests that they run so
  std::set<std::string> unsanitized;  // the files of the other programs that pull requests run on a GPU
  std::vector<Program> programs;
  std::filesystem::path resource_baselines;
  std::vector<std::string> objects;
  Overrides settings;                 // what all its programs run with, such as the test preset's environment
  std::optional<PackedBuild> origin;  // if it came in a pack, and so has no repository

  // Where the gate keeps its files in the build.
  [[nodiscard]] std::filesystem::path work_dir() const { return build_dir / "kernelgate"; }
  [[nodiscard]] std::filesystem::path manifest() const { return work_dir() / "suite.json"; }
  [[nodiscard]] std::filesystem::path origin_file() const { return work_dir() / "origin.json"; }
  // Null if it has none of that name.
  [[nodiscard]] const Program* find_program(const std::string& name) const;
  // What its results are labelled with, where no card says more.
  [[nodiscard]] std::string label() const { return gpu == "none" ? "host" : gpu; }
};

// Some of a suite's benchmarks. Empty lists mean all.
struct Selection {
  std::vector<std::string> programs;
  std::vector<std::string> patterns;

  // Throws InputError for an unknown name.
  [[nodiscard]] std::vector<Program> programs_of(const Suite& suite) const;
  [[nodiscard]] bool includes(const std::string& benchmark) const;
};

}  // namespace kg::gate
