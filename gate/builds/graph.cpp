#include "builds/graph.hpp"

#include <algorithm>
#include <unordered_set>

#include <boost/algorithm/string/erase.hpp>
#include "support/files.hpp"
#include "support/process.hpp"

namespace kg::gate {

namespace fs = std::filesystem;

BuildGraph::BuildGraph(const fs::path& build_dir)
    : build_dir_(build_dir),
      file_(parse_ninja(bytes_if_present(build_dir / "CMakeFiles/rules.ninja") +
                        bytes_if_present(build_dir / "build.ninja"))) {
  for (std::size_t i = 0; i < file_.steps.size(); ++i) {
    const NinjaStep& step = file_.steps[i];
    for (const std::string& output : step.outputs) {
      makers_.emplace(output, i);
      if (!is_phony(step)) makers_.emplace(path_of(output), i);
    }
  }
}

const NinjaStep* BuildGraph::step_for(const std::string& name) const {
  const auto found = makers_.find(name);
  return found == makers_.end() ? nullptr : &file_.steps[found->second];
}

fs::path BuildGraph::path_of(const std::string& name) const {
  return (build_dir_ / name).lexically_normal();
}

std::string BuildGraph::command_of(const NinjaStep& step) const {
  if (!file_.rules.contains(step.rule)) return "";
  NinjaVariables rule = file_.rules.at(step.rule);
  for (const std::string_view addition : {kReadsAScript, kScriptsFlags})
    boost::erase_first(rule["command"], addition);
  return rule["command"] + ' ' + rule["rspfile_content"];
}

void BuildGraph::read_headers() const {
  auto& headers = headers_.emplace();
  if (empty()) return;
  std::vector<const std::string*>* list = nullptr;
  const auto take = [&](const std::string& line) {
    if (line.starts_with("    ") && list != nullptr) {
      list->push_back(&*header_names_.insert(line.substr(4)).first);
    } else {
      list = line.ends_with("(VALID)") ? &headers[line.substr(0, line.rfind(": #deps"))] : nullptr;
    }
  };
  const Exit exit = execute(
      {.arguments = {read_cache(build_dir_)["CMAKE_MAKE_PROGRAM"].value, "-C", build_dir_, "-t", "deps"},
       .limit = std::chrono::minutes{30},
       .output = Output::data,
       .on_line = take});
  if (!exit.ok()) headers.clear();
}

const std::vector<const std::string*>* BuildGraph::headers_of(const NinjaStep& step) const {
  if (!headers_) read_headers();
  const auto& headers = headers_.value();  // NOLINT(bugprone-unchecked-optional-access)
  const auto found = step.outputs.empty() ? headers.end() : headers.find(step.outputs.front());
  return found == headers.end() ? nullptr : &found->second;
}

std::vector<const NinjaStep*> BuildGraph::steps_behind(const std::string& target) const {
  std::vector<const NinjaStep*> steps;
  std::unordered_set<const NinjaStep*> seen{nullptr};
  for (std::vector<const NinjaStep*> open{step_for(target)}; !open.empty();) {
    const NinjaStep* step = open.back();
    open.pop_back();
    if (!seen.insert(step).second) continue;
    if (is_compile_step(*step) || is_link_step(*step)) {
      steps.push_back(step);
    } else if (!is_phony(*step)) {
      continue;
    }
    for (const std::string& input : step->inputs) open.push_back(step_for(input));
  }
  return steps;
}

std::set<const NinjaStep*> BuildGraph::steps_run_for(const std::string& target) const {
  std::set<const NinjaStep*> steps;
  for (std::vector<const NinjaStep*> open{step_for(target)}; !open.empty();) {
    const NinjaStep* step = open.back();
    open.pop_back();
    if (step == nullptr || !steps.insert(step).second) continue;
    for (const auto* names : {&step->inputs, &step->earlier}) {
      for (const std::string& name : *names) open.push_back(step_for(name));
    }
  }
  return steps;
}

std::set<fs::path> BuildGraph::outputs() const {
  std::set<fs::path> files;
  for (const NinjaStep& step : file_.steps) {
    if (is_phony(step)) continue;
    for (const std::string& output : step.outputs) files.insert(path_of(output));
  }
  return files;
}

std::set<fs::path> BuildGraph::named_by_custom_steps() const {
  std::set<fs::path> paths;
  for (const NinjaStep& step : file_.steps) {
    for (const char* variable : {"COMMAND", "PRE_LINK", "POST_BUILD"}) {
      if (!step.variables.contains(variable)) continue;
      for (const fs::path& path : paths_in(step.variables.at(variable)))
        paths.insert(path.lexically_normal());
    }
  }
  return paths;
}

std::set<fs::path> BuildGraph::inputs(const std::vector<const NinjaStep*>& steps) const {
  std::unordered_set<std::string_view> names;  // most headers are in every object
  for (const NinjaStep* step : steps) {
    names.insert(step->inputs.begin(), step->inputs.end());
    if (const auto* headers = headers_of(*step)) {
      for (const std::string* header : *headers) names.insert(*header);
    }
  }
  std::set<fs::path> files;
  for (const std::string_view name : names) files.insert(path_of(std::string{name}));
  return files;
}

std::set<fs::path> BuildGraph::inputs() const {
  std::vector<const NinjaStep*> steps;
  for (const NinjaStep& step : file_.steps) {
    if (!is_phony(step)) steps.push_back(&step);
  }
  return inputs(steps);
}

std::set<fs::path> built_files(const Suite& suite, const BuildGraph& graph) {
  std::set<fs::path> outputs = graph.outputs();
  for (const auto& [target, file] : suite.test_programs) outputs.insert(file);
  for (const Program& program : suite.programs) {
    if (!program.target.empty()) outputs.insert(program.command.front());
  }
  return outputs;
}

std::string object_of(const NinjaStep& step, const BuildGraph& graph) {
  const fs::path file = graph.path_of(step.outputs.front());
  std::error_code absent;
  return fs::file_size(file, absent) > kLargestFileBytes || absent ? "" : read_file(file);
}

bool is_compile_step(const NinjaStep& step) {
  return step.rule.find("_COMPILER__") != std::string::npos;
}

bool is_link_step(const NinjaStep& step) {
  return step.rule.find("_LINKER__") != std::string::npos || step.rule.starts_with("CMAKE_SYMLINK");
}

bool is_phony(const NinjaStep& step) {
  return step.rule == "phony";
}

}  // namespace kg::gate
