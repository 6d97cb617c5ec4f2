#include "plan/project.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "builds/ctest.hpp"
#include "builds/environment.hpp"
#include "builds/options.hpp"
#include "builds/targets.hpp"
#include "measure/cards/cards.hpp"
#include "model/gpus.hpp"
#include "model/verdict.hpp"
#include "store/presets.hpp"
#include "store/suite.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

Command shown(std::vector<std::string> arguments, const Variables& variables = {}) {
  return {.arguments = std::move(arguments),
          .environment = variables,
          .limit = std::chrono::hours{24},
          .on_line = [](const std::string& line) { pass_on(line); }};
}

Exit show(std::vector<std::string> arguments, const Variables& variables = {}) {
  return execute(shown(std::move(arguments), variables));
}

void require(const Exit& exit, const char* what) {
  if (exit.ok()) return;
  throw Stop{Effect::fail, fmt::format("The project does not {}. cmake {}", what, exit.describe_errors()),
             fmt::format("Make it {}.", what)};
}

// Without the card, only its name tells what to build for.
std::string architectures_for(const std::string& gpu, bool is_elsewhere) {
  if (!is_elsewhere) return "native";
  const GpuModel* model = find_gpu_model(gpu);
  return model == nullptr
             ? "all-major"
             : fmt::format("{}{}", model->capability, model->code_runs_on_newer_cards ? "" : "a");
}

// The tests that CTest runs where there is no test preset.
std::vector<std::string> tier_filter(bool nightly) {
  if (nightly) return {};
  return {"--label-exclude", "^(nightly|planted)$"};
}

}  // namespace

void Project::configure() {
  progress("configuring");
  // CMake fails without a card to build for, and that would be blamed on the change.
  // A build that is there may need no card at all.
  if (!gpu.empty() && !runs_elsewhere && !fs::exists(Suite{.build_dir = fs::path{"build"} / gpu}.manifest()))
    find_cards({.uses_kit = false}, Purpose::correctness);
  if (!gpu.empty() && has_preset({.arguments = {"cmake"}}, gpu)) preset = gpu;
  const auto defined = [&](std::vector<std::string> command) {
    for (const std::string& definition : definitions) command.push_back("-D" + definition);
    return command;
  };
  if (preset.empty()) {
    if (!gpu.empty()) build_dir = fs::path{"build"} / gpu;
    if (definitions.empty() && fs::exists(Suite{.build_dir = build_dir}.manifest()))
      return;  // the build configures it again where that is due
    const bool is_new = !fs::exists(build_dir / "CMakeCache.txt");
    if (is_new && !fs::exists("CMakeLists.txt"))
      throw InputError{build_dir.string(),
                       "it is no configured build, and the current folder has no CMakeLists.txt"};
    std::vector<std::string> command{"cmake", build_dir};
    if (is_new) command = {"cmake", "-S", ".", "-B", build_dir};
    if (is_new && setting("CMAKE_GENERATOR").empty() && execute({.arguments = {"ninja", "--version"}}).ok())
      command.emplace_back("-GNinja");
    std::map<std::string, std::string> variables = finding_this_package();
    if (!gpu.empty()) {
      command.insert(command.end(), {"-DKERNELGATE_GPU=" + gpu, "-DCMAKE_BUILD_TYPE=Release"});
      variables["CUDAARCHS"] = setting("CUDAARCHS", architectures_for(gpu, runs_elsewhere).c_str());
    }
    require(show(defined(command), variables), "configure");
    return;
  }
  if (!has_preset({.arguments = {"cmake"}}, preset))
    throw InputError{"--preset " + preset,
                     "the current folder has no such preset; cmake --list-presets shows them"};
  std::vector<std::string> command{"cmake", "--preset", preset};
  if (!gpu.empty()) command.push_back("-DKERNELGATE_GPU=" + gpu);  // the project's own preset may not say so
  const Exit exit = show(defined(command), finding_this_package());
  require(exit, "configure");
  constexpr std::string_view kWritten = "-- Build files have been written to: ";
  for (const std::string& line : lines_of(exit.output)) {
    if (line.starts_with(kWritten)) build_dir = line.substr(kWritten.size());
  }
}

void Project::build() const {
  const auto suite = [&] { return read_manifest(build_dir); };
  progress("building");
  reopen_external_projects(suite());
  require(build_targets(suite(), {}, {}, true), "build");
  // The build may have configured it again.
  if (const std::vector<std::string> more = targets_outside_all(suite()); !more.empty())
    require(build_targets(suite(), more, {}, true), "build");
}

std::string Project::test_preset(bool nightly) const {
  return nightly && !preset.empty() ? preset + "-nightly" : preset;
}

Exit Project::test(const Suite& suite, bool nightly, const std::vector<std::string>& options,
                   const Variables& variables, const std::function<void()>& after_a_test) const {
  Command command = shown({suite.ctest, "--preset", test_preset(nightly)}, variables);
  command.directory = suite.source_dir;
  command.on_line = [&](const std::string& line) {
    pass_on(line);
    if (!matches("*/* Test *#*: *", line)) return;
    progress_within(boost::trim_copy(line.substr(0, line.find(" Test "))) + " done");
    if (after_a_test) after_a_test();
  };
  progress("testing");
  // The preset may name the folder that a pack was built in.
  if (suite.origin) command.arguments.insert(command.arguments.end(), {"--test-dir", suite.build_dir});
  if (!read_presets(suite.source_dir, test_preset(nightly)).test) {
    command.arguments = {suite.ctest,           "--test-dir", suite.build_dir,
                         "--output-on-failure", "--parallel", "4"};
    std::ranges::copy(tier_filter(nightly), std::back_inserter(command.arguments));
  }
  std::ranges::copy(options, std::back_inserter(command.arguments));
  return execute(command);
}

std::vector<std::string> Project::filter(const Suite& suite, bool nightly,
                                         const std::vector<std::string>& options) const {
  const std::optional<TestPreset> found = read_presets(suite.source_dir, test_preset(nightly)).test;
  std::vector<std::string> words = found ? found->filter : tier_filter(nightly);
  std::ranges::copy(options, std::back_inserter(words));
  return words;
}

std::vector<ListedTest> Project::selected_tests(const Suite& suite, bool nightly,
                                                const std::vector<std::string>& options) const {
  return list_tests(suite, filter(suite, nightly, options));
}

}  // namespace kg::gate
