// What CMake declared in a build: its GPU, benchmark programs and kernels.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/verdict.hpp"

namespace kg::gate {

// Ends a command early with a verdict.
class Stop : public std::runtime_error {
 public:
  Stop(Effect effect, const std::string& cause, std::string remedy)
      : std::runtime_error(cause), effect_(effect), remedy_(std::move(remedy)) {}
  void add_to(Verdict& verdict) const { verdict.add_finding(effect_, what(), remedy_); }

 private:
  Effect effect_;
  std::string remedy_;
};

struct Program {
  std::string name;
  std::string target;  // "" if this build does not make it
  std::vector<std::string> command;
  std::filesystem::path baselines;
  bool nvbench = false;
  double timeout_s = 0;
};

struct Suite {
  std::filesystem::path build_dir;
  std::filesystem::path source_dir;
  std::string gpu = "native";  // a preset's, "native" for any, or "none"
  bool allow_newer_gpu = false;
  std::string toolkit_version;
  std::string compiler_flags;
  std::string cmake;
  std::string ctest;
  std::vector<std::string> configure;  // the arguments that configure another checkout the same way
  std::vector<Program> programs;
  std::filesystem::path resource_baselines;
  std::vector<std::string> objects;

  // Where the gate keeps its files in the build.
  [[nodiscard]] std::filesystem::path work_dir() const { return build_dir / "kernelgate"; }
  // The command line of a kernelgate command for this build.
  [[nodiscard]] std::string command(const std::string& name) const;
  [[nodiscard]] std::string record_command() const { return command("update") + " --yes"; }
};

// The build that kernelgate is part of, or else the current folder. Empty if neither has a suite.
std::filesystem::path default_build_dir();

// Throws InputError. An empty path means default_build_dir().
Suite read_suite(const std::filesystem::path& build_dir);

// Some of a suite's benchmarks. Empty lists mean all.
struct Selection {
  std::vector<std::string> programs;
  std::vector<std::string> patterns;

  // Throws InputError for an unknown name.
  [[nodiscard]] std::vector<Program> programs_of(const Suite& suite) const;
  [[nodiscard]] bool includes(const std::string& benchmark) const;
};

}  // namespace kg::gate
