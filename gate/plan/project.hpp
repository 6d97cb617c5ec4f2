// Configures, builds and tests a project through CMake, showing what that prints.
#pragma once

#include "model/suite.hpp"
#include "support/process.hpp"

namespace kg::gate {

// A preset of the project in the current folder, or else a build folder.
struct Project {
  std::string preset;
  std::string gpu;                  // stands for the preset of that name, or else for a build of its own
  std::filesystem::path build_dir;  // of a preset, known once it is configured

  [[nodiscard]] bool is_named() const { return !preset.empty() || !gpu.empty(); }
  // These two throw Stop.
  void configure();
  void build() const;
  // The pull-request tier, or with `nightly` everything.
  [[nodiscard]] Exit test(const Suite& suite, bool nightly,
                          const std::map<std::string, std::string>& variables) const;
};

}  // namespace kg::gate
