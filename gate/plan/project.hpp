// Configures, builds and tests a project through CMake, showing what that prints.
#pragma once

#include "model/suite.hpp"
#include "model/tests.hpp"
#include "support/process.hpp"

namespace kg::gate {

// A preset of the project in the current folder, or else a build folder.
struct Project {
  std::string preset;
  std::string gpu;                       // stands for the preset of that name, or else for a build of its own
  std::filesystem::path build_dir;       // of a preset, known once it is configured
  std::vector<std::string> definitions;  // NAME=VALUE, for CMake's cache
  bool runs_elsewhere = false;           // so this machine needs no GPU

  [[nodiscard]] bool is_named() const { return !preset.empty() || !gpu.empty(); }
  // These two throw Stop.
  void configure();
  void build() const;
  // The pull-request tier, or with `nightly` everything. `options` are further ones of CTest's.
  [[nodiscard]] Exit test(const Suite& suite, bool nightly, const std::vector<std::string>& options,
                          const Variables& variables,
                          const std::function<void()>& after_a_test = nullptr) const;
  // What `test` would run, and the options with which CTest lists that.
  [[nodiscard]] std::vector<std::string> filter(const Suite& suite, bool nightly,
                                                const std::vector<std::string>& options) const;
  [[nodiscard]] std::vector<ListedTest> selected_tests(const Suite& suite, bool nightly,
                                                       const std::vector<std::string>& options) const;

 private:
  [[nodiscard]] std::string test_preset(bool nightly) const;
};

}  // namespace kg::gate
