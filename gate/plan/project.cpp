#include "plan/project.hpp"

#include <fmt/format.h>

#include <iostream>

#include "builds/environment.hpp"
#include "builds/options.hpp"
#include "builds/targets.hpp"
#include "measure/cards/cards.hpp"
#include "model/verdict.hpp"
#include "store/suite.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

Command shown(std::vector<std::string> arguments, const Variables& variables = {}) {
  return {.arguments = std::move(arguments),
          .environment = variables,
          .limit = std::chrono::hours{24},
          .on_line = [](const std::string& line) { std::cerr << defused(line) + '\n'; }};
}

Exit show(std::vector<std::string> arguments, const Variables& variables = {}) {
  return execute(shown(std::move(arguments), variables));
}

void require(const Exit& exit, const char* what) {
  if (exit.ok()) return;
  throw Stop{Effect::fail, fmt::format("The project does not {}. cmake {}", what, exit.describe()),
             fmt::format("Make it {}.", what)};
}

}  // namespace

void Project::configure() {
  // CMake fails without a card to build for, and that would be blamed on the change.
  if (!gpu.empty()) find_cards({.uses_kit = false}, Purpose::correctness);
  if (!gpu.empty() && has_preset({.arguments = {"cmake"}}, gpu)) preset = gpu;
  if (preset.empty()) {
    if (!gpu.empty()) build_dir = fs::path{"build"} / gpu;
    if (fs::exists(Suite{.build_dir = build_dir}.manifest()))
      return;  // the build configures it again where that is due
    const bool is_new = !fs::exists(build_dir / "CMakeCache.txt");
    if (is_new && !fs::exists("CMakeLists.txt"))
      throw InputError{build_dir.string(),
                       "it is no configured build, and the current folder has no CMakeLists.txt"};
    std::vector<std::string> command{"cmake", build_dir};
    if (is_new) command = {"cmake", "-S", ".", "-B", build_dir};
    if (is_new && execute({.arguments = {"ninja", "--version"}}).ok()) command.emplace_back("-GNinja");
    std::map<std::string, std::string> variables = finding_this_package();
    if (!gpu.empty()) {
      command.insert(command.end(), {"-DKERNELGATE_GPU=" + gpu, "-DCMAKE_BUILD_TYPE=Release"});
      variables["CUDAARCHS"] = setting("CUDAARCHS", "native");
    }
    require(show(command, variables), "configure");
    return;
  }
  if (!has_preset({.arguments = {"cmake"}}, preset))
    throw InputError{"--preset " + preset,
                     "the current folder has no such preset; cmake --list-presets shows them"};
  std::vector<std::string> command{"cmake", "--preset", preset};
  if (!gpu.empty()) command.push_back("-DKERNELGATE_GPU=" + gpu);  // the project's own preset may not say so
  const Exit exit = show(command, finding_this_package());
  require(exit, "configure");
  constexpr std::string_view kWritten = "-- Build files have been written to: ";
  for (const std::string& line : lines_of(exit.output)) {
    if (line.starts_with(kWritten)) build_dir = line.substr(kWritten.size());
  }
}

void Project::build() const {
  const auto suite = [&] { return read_manifest(build_dir); };
  reopen_external_projects(suite());
  require(build_targets(suite(), {}, shown({})), "build");
  // The build may have configured it again.
  if (const std::vector<std::string> more = targets_outside_all(suite()); !more.empty())
    require(build_targets(suite(), more, shown({})), "build");
}

Exit Project::test(const Suite& suite, bool nightly,
                   const std::map<std::string, std::string>& variables) const {
  const std::string test_preset = nightly ? preset + "-nightly" : preset;
  if (!preset.empty() && has_preset({.arguments = {suite.ctest}}, test_preset))
    return show({suite.ctest, "--preset", test_preset}, variables);
  std::vector<std::string> command{suite.ctest,           "--test-dir", suite.build_dir,
                                   "--output-on-failure", "--parallel", "4"};
  if (!nightly) command.insert(command.end(), {"--label-exclude", "^(nightly|planted)$"});
  return show(command, variables);
}

}  // namespace kg::gate
