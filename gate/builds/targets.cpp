#include "builds/targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "builds/local_files.hpp"
#include "model/text.hpp"
#include "model/verdict.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// A build that was carried to a runner is older than the checkout there, but names the commit that it is of.
bool was_built_elsewhere(const Suite& suite) {
  const fs::path context = suite.work_dir() / "build_context.cpp";
  return fs::exists(context) &&
         fs::last_write_time(context) < fs::last_write_time(suite.source_dir / "CMakeLists.txt") &&
         !describe_commit(suite.source_dir).ends_with("-dirty") &&
         read_file(context).find('(' + resolve_commit(suite.source_dir, "HEAD") + ')') != std::string::npos;
}

// An input of the step that is newer than what the step made, or nothing.
fs::path newer_input(const NinjaStep& step, const BuildGraph& graph, const Folders& folders,
                     std::unordered_map<std::string, fs::file_time_type>& times) {
  std::error_code absent;
  const fs::file_time_type made = fs::last_write_time(graph.path_of(step.outputs.front()), absent);
  if (absent) return {};
  std::vector<const std::string*> names;
  if (const auto* headers = graph.headers_of(step)) names = *headers;
  for (const std::string& input : step.inputs) names.push_back(&input);
  for (const std::string* name : names) {
    const auto [time, is_new] = times.try_emplace(*name, fs::file_time_type::min());
    if (is_new) {
      const fs::path file = folders.real(graph.path_of(*name));
      const bool is_source = is_within(file, folders.repository()) && !is_within(file, folders.build());
      if (is_source || name->ends_with(".o")) time->second = fs::last_write_time(file, absent);
    }
    if (time->second > made) return graph.path_of(*name);
  }
  return {};
}

}  // namespace

std::set<std::string> gated_targets(const Suite& suite) {
  std::set<std::string> targets;
  for (const auto& [target, file] : suite.test_programs) targets.insert(target);
  for (const Program& program : suite.programs) targets.insert(program.target);
  targets.erase("");
  return targets;
}

Exit build_targets(const Suite& suite, const std::vector<std::string>& targets, Command how, bool is_shown) {
  // Otherwise ccache goes by one of nvcc's passes, and gives back a stale object after an edit to another's
  // code.
  how.environment.try_emplace("CCACHE_DEPEND", "1");
  how.arguments = {suite.cmake, "--build", suite.build_dir, "--parallel", std::to_string(core_count())};
  for (const std::string& target : targets) how.arguments.insert(how.arguments.end(), {"--target", target});
  how.limit = std::chrono::hours{24};
  how.on_line = [is_shown](const std::string& line) {
    pass_on(line, is_shown);
    // Ninja's "[12/340] " and Make's "[ 4%] ".
    if (matches("[*/*] *", line) || matches("[*%] *", line))
      progress_within(line.substr(0, line.find(']') + 1));
  };
  Exit exit = execute(how);
  // Ninja echoes commands, which may hold a secret, and a failure's last lines go into reports.
  std::string log;
  bool is_command = false;
  for (const std::string& line : lines_of(exit.output)) {
    if (!is_command && !matches("[*/*] *", line)) log += line + '\n';
    is_command = line.starts_with("FAILED: ");
  }
  exit.output = log;
  return exit;
}

std::vector<std::string> targets_outside_all(const Suite& suite) {
  std::set<std::string> targets = gated_targets(suite);
  const BuildGraph graph{suite.build_dir};
  if (graph.empty()) return {targets.begin(), targets.end()};
  std::vector<std::string> files = suite.objects;
  for (const Program& program : suite.programs) {
    for (const std::string& word : program.command)
      std::ranges::copy(paths_in(word), std::back_inserter(files));
  }
  const Folders folders{suite};
  for (const std::string& file : files) {
    if (const NinjaStep* step = graph.step_for(folders.real(file))) targets.insert(step->outputs.front());
  }
  const std::set<const NinjaStep*> in_all = graph.steps_run_for("all");
  std::erase_if(targets, [&](const std::string& target) {
    return std::ranges::all_of(graph.steps_run_for(target), [&](const NinjaStep* step) {
      return is_phony(*step) || in_all.contains(step);
    });
  });
  return {targets.begin(), targets.end()};
}

void reopen_external_projects(const Suite& suite) {
  const Folders folders{suite};
  constexpr std::string_view kEnding = "-source_dirinfo.txt";
  constexpr std::string_view kKey = "source_dir=";
  const auto reopen = [&](const fs::path& file) {
    const std::string& name = file.native();
    if (!name.ends_with(kEnding) || name.ends_with("-populate" + std::string{kEnding}) || !fs::exists(file))
      return;
    for (const std::string& line : lines_of(read_file(file))) {
      const fs::path sources = line.starts_with(kKey) ? folders.real(line.substr(kKey.size())) : "";
      if (is_within(sources, folders.repository()) && !folders.is_in_build(sources))
        fs::remove(name.substr(0, name.size() - kEnding.size()) + "-build");
    }
  };
  const BuildGraph graph{suite.build_dir};
  for (const NinjaStep& step : graph.steps()) {
    for (const std::string& input : step.inputs) {
      if (input.ends_with(kEnding)) reopen(graph.path_of(input));
    }
  }
  if (!graph.empty()) return;
  walk(suite.build_dir, [&](const fs::directory_entry& entry) {
    reopen(entry);
    return entry.path().filename() != "CMakeFiles" && entry.path().filename() != ".git";
  });
}

std::set<const NinjaStep*> current_steps(const Suite& suite, const BuildGraph& graph, bool was_just_built) {
  std::set<const NinjaStep*> steps = graph.steps_run_for("all");
  for (const std::string& target : gated_targets(suite)) steps.merge(graph.steps_run_for(target));
  if (was_just_built) return steps;
  std::unordered_map<std::string, fs::file_time_type> times;
  const auto time_of = [&](const std::string& name) {
    std::error_code absent;
    const auto [time, is_new] = times.try_emplace(name);
    return is_new ? time->second = fs::last_write_time(graph.path_of(name), absent) : time->second;
  };
  std::erase_if(steps, [&](const NinjaStep* step) {
    const std::vector<const std::string*>* headers = graph.headers_of(*step);
    const auto is_newer = [&](const std::string& name) {
      return time_of(name) > time_of(step->outputs.front());
    };
    return headers == nullptr || is_newer("build.ninja") ||
           std::ranges::any_of(*headers, [&](const std::string* name) { return is_newer(*name); });
  });
  return steps;
}

void require_current_build(const Suite& suite) {
  const BuildGraph graph{suite.build_dir};
  if (graph.empty()) return;
  const Folders folders{suite};
  std::set<const NinjaStep*> steps{graph.step_for("build.ninja")};
  for (const std::string& target : gated_targets(suite))
    std::ranges::copy(graph.steps_behind(target), std::inserter(steps, steps.end()));
  steps.erase(nullptr);
  std::unordered_map<std::string, fs::file_time_type> times;
  for (const NinjaStep* step : steps) {
    const fs::path input = newer_input(*step, graph, folders, times);
    if (input.empty()) continue;
    if (was_built_elsewhere(suite)) return;
    throw Stop{Effect::undecided,
               fmt::format("The build is out of date: {} has changed since it was built.", input.string()),
               "Build it again: cmake --build " + shell_word(suite.build_dir)};
  }
}

}  // namespace kg::gate
