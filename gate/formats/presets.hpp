// What a test preset of CMakePresets.json does to a CTest run.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "model/variables.hpp"

namespace kg::gate {

struct TestPreset {
  Overrides environment;
  std::vector<std::string> filter;  // as ctest's options
};

struct Presets {
  std::vector<std::filesystem::path> files;  // with those that they include
  std::optional<TestPreset> test;
};

// The presets of a source folder, and among them the test preset `name`. `read` gives a file's bytes, or "".
// `settings` is the environment that ctest is started in.
Presets parse_presets(const std::filesystem::path& source_dir, const std::string& name,
                      const Variables& settings,
                      const std::function<std::string(const std::filesystem::path&)>& read);

}  // namespace kg::gate
