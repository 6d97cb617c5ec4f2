#include "store/presets.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "model/text.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

std::string of_parent(const char* file) {
  constexpr std::size_t kMostBytes = std::size_t{2} << 20U;
  return start_of(fmt::format("/proc/{}/{}", getppid(), file), kMostBytes);
}

// The one that the CTest which started us was given, or "".
std::string preset_of_parent() {
  const std::vector<std::string> words = command_of_parent();
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--preset" && i + 1 < words.size()) return words[i + 1];
    if (words[i].starts_with("--preset=")) return words[i].substr(words[i].find('=') + 1);
  }
  return "";
}

Overrides environment_of_preset(const Suite& suite, const std::string& name, const Variables& settings) {
  if (name.empty()) return {};
  return parse_presets(suite.source_dir, name, settings, bytes_if_present)
      .test.value_or(TestPreset{})
      .environment;
}

}  // namespace

std::vector<std::string> command_of_parent() {
  return lines_of(of_parent("cmdline"), '\0');
}

Presets read_presets(const std::filesystem::path& source_dir, const std::string& test_preset) {
  return parse_presets(source_dir, test_preset, all_settings(), bytes_if_present);
}

void define_environments(Suite& suite, const std::string& test_name) {
  if (suite.programs.empty() && !test_name.empty()) return;
  const std::string ctests_preset = test_name.empty() ? "" : preset_of_parent();
  if (ctests_preset.empty()) suite.settings = environment_of_preset(suite, suite.preset, all_settings());
  // What this test has of its own must not be applied twice, or reach the base's program.
  if (const auto own = std::ranges::find(suite.programs, test_name, &Program::test_name);
      own != suite.programs.end()) {
    const Variables ctests = parse_variables(of_parent("environ"));
    const Variables outer = with_overrides(
        ctests, environment_of_preset(suite, ctests_preset.empty() ? suite.preset : ctests_preset, ctests));
    for (const auto& [name, value] : own->environment.applied_to(outer))
      suite.settings[name] = outer.contains(name) ? std::optional{outer.at(name)} : std::nullopt;
  }
  const Variables outer = with_overrides(all_settings(), suite.settings);
  for (Program& program : suite.programs) {
    program.variables = program.environment.applied_to(outer);
    program.variables.insert(suite.settings.begin(), suite.settings.end());
  }
}

}  // namespace kg::gate
