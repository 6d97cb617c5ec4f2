#include "builds/changed_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "builds/targets.hpp"
#include "machine/cubin.hpp"
#include "machine/objects.hpp"
#include "model/kernel_names.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// "" if it is missing or too large.
std::string bytes_of(const fs::path& file) {
  std::error_code absent;
  return fs::file_size(file, absent) > kLargestFileBytes || absent ? "" : read_file(file);
}

bool compiles_cuda(const NinjaStep& step) {
  return step.rule.starts_with("CUDA_COMPILER__");
}

std::vector<machine::KernelCode> code_of(const NinjaStep* step, const BuildGraph& graph) {
  return step == nullptr ? std::vector<machine::KernelCode>{}
                         : machine::kernels_in_file(graph.path_of(step->outputs.front()));
}

// Symbols hold a hash of their file's path, and names do not.
std::string identity_of(const machine::KernelCode& code) {
  return fmt::format("{} {} {}", machine::kernel_name(code.symbol), code.architecture, code.hash);
}

// The line of `name` in "KEYWORD ... name(...) {". 0 if there is none.
std::size_t line_of_kernel(const std::string& text, const std::string& name, const char* keyword) {
  const auto is_in_a_word = [](char sign) {
    return std::isalnum(static_cast<unsigned char>(sign)) != 0 || sign == '_';
  };
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    const std::size_t next = text.find_first_not_of(" \t\r\n", at + name.size());
    if (at == 0 || is_in_a_word(text[at - 1]) || next == std::string::npos || text[next] != '(') continue;
    const std::size_t start = text.find_last_of(";{}", at) + 1;
    const std::size_t end = text.find_first_of(";{", next);
    const bool is_a_kernel =
        std::string_view{text}.substr(start, at - start).find(keyword) != std::string::npos;
    if (is_a_kernel && end != std::string::npos && text[end] == '{')
      return 1 + static_cast<std::size_t>(
                     std::count(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(at), '\n'));
  }
  return 0;
}

// It reads the sources, so it needs neither line information nor nvdisasm.
class Definitions {
 public:
  explicit Definitions(const Workspace& own) : own_(own) {}

  // The file and the line. Without a line, the file is the step's source.
  std::pair<fs::path, std::size_t> find(const std::string& kernel, const NinjaStep& step) {
    const std::string stem = template_name(kernel);
    const auto [known, is_new] = found_.try_emplace({stem, &step}, source_of(step), 0);
    const std::vector<const std::string*>* headers = own_.graph.headers_of(step);
    if (!is_new || headers == nullptr) return known->second;
    // A macro may stand for the first.
    for (const char* keyword : {"__global__", "void"}) {
      for (const std::string* header : *headers) {
        const fs::path file = own_.folders.real(own_.graph.path_of(*header));
        if (!own_.folders.holds(file)) continue;
        const auto [text, is_unread] = texts_.try_emplace(file);
        if (is_unread) text->second = bytes_of(file);
        if (const std::size_t line = line_of_kernel(text->second, stem.substr(stem.rfind(':') + 1), keyword))
          return known->second = {file, line};
      }
    }
    return known->second;
  }

  [[nodiscard]] fs::path source_of(const NinjaStep& step) const {
    return own_.folders.real(own_.graph.path_of(step.inputs.front()));
  }
  [[nodiscard]] std::string shown(const fs::path& file) const {
    return is_within(file, own_.folders.repository()) ? file.lexically_relative(own_.folders.repository())
                                                      : file;
  }

 private:
  const Workspace& own_;
  std::map<fs::path, std::string> texts_;
  std::map<std::pair<std::string, const NinjaStep*>, std::pair<fs::path, std::size_t>> found_;
};

std::map<const NinjaStep*, std::set<std::string>> targets_by_step(const Workspace& own) {
  std::map<const NinjaStep*, std::set<std::string>> targets;
  for (const std::string& target : gated_targets(own.suite)) {
    for (const NinjaStep* step : own.graph.steps_behind(target)) targets[step].insert(target);
  }
  return targets;
}

bool is_a_tests_own(const NinjaStep& step, const Suite& suite) {
  return std::ranges::any_of(suite.test_programs, [&](const auto& test) {
    return step.outputs.front().find("CMakeFiles/" + test.first + ".dir/") != std::string::npos;
  });
}

// By each object of the change, the kernels in it that the base has in no such form.
std::map<const NinjaStep*, std::vector<machine::KernelCode>> new_code(const Workspace& own,
                                                                      StepPairs& steps) {
  std::map<const NinjaStep*, std::vector<machine::KernelCode>> found;
  std::set<const NinjaStep*> same;
  for (const NinjaStep& step : own.graph.steps()) {
    if (!compiles_cuda(step) || !fs::exists(own.graph.path_of(step.outputs.front()))) continue;
    if (steps.of_step(step) == Sameness::same) {
      same.insert(steps.counterpart(step));
    } else {
      found[&step] = code_of(&step, own.graph);
    }
  }
  if (found.empty()) return {};
  // A kernel may have moved from any other file that differs.
  std::set<std::string> before;
  for (const NinjaStep& step : steps.bases_graph().steps()) {
    if (!compiles_cuda(step) || same.contains(&step)) continue;
    for (const machine::KernelCode& code : code_of(&step, steps.bases_graph()))
      before.insert(identity_of(code));
  }
  // In relocatable code, a function that a kernel calls has code of its own, and may lie in another object.
  std::set<std::string> functions;
  for (const auto& [step, codes] : found) {
    for (const machine::KernelCode& code : codes) {
      if (!code.is_a_kernel && !before.contains(identity_of(code))) functions.insert(code.symbol);
    }
  }
  for (const NinjaStep& step : own.graph.steps()) {
    if (functions.empty() || !compiles_cuda(step) || found.contains(&step)) continue;
    for (const machine::KernelCode& code : found[&step] = code_of(&step, own.graph))
      before.insert(identity_of(code));
  }
  for (auto& [step, codes] : found) {
    std::erase_if(codes, [&](const machine::KernelCode& code) {
      return !code.is_a_kernel || (before.contains(identity_of(code)) &&
                                   std::ranges::none_of(code.callees, [&](const std::string& callee) {
                                     return functions.contains(callee);
                                   }));
    });
  }
  return found;
}

}  // namespace

ChangedKernels find_changed_kernels(const Workspace& own, StepPairs& steps) {
  ChangedKernels changed;
  const auto objects = new_code(own, steps);
  if (objects.empty()) return changed;
  std::map<const NinjaStep*, std::set<std::string>> targets = targets_by_step(own);
  Definitions definitions{own};
  std::map<std::string, ChangedKernel> by_name;
  for (const auto& [step, codes] : objects) {
    const std::string object = bytes_of(own.graph.path_of(step->outputs.front()));
    const std::string source = definitions.shown(definitions.source_of(*step));
    if (machine::has_unreadable_kernels(object) && steps.of_step(*step) != Sameness::same)
      changed.unreadable.push_back(source);
    if (!codes.empty() &&
        std::ranges::any_of(machine::kernels_in(object), &machine::KernelCode::launches_kernels)) {
      changed.with_parents.push_back(source);
      continue;
    }
    for (const machine::KernelCode& code : codes) {
      const std::string name = machine::kernel_name(code.symbol);
      const auto [file, line] = definitions.find(name, *step);
      const bool is_a_librarys = line == 0 && (name.starts_with("cub::") || name.starts_with("thrust::"));
      const bool is_a_helper =
          line != 0 && file == definitions.source_of(*step) && is_a_tests_own(*step, own.suite);
      if (is_a_librarys || is_a_helper) continue;
      ChangedKernel& kernel = by_name[name];
      kernel.name = name;
      kernel.place = definitions.shown(file) + (line == 0 ? "" : fmt::format(":{}", line));
      kernel.targets.insert(targets[step].begin(), targets[step].end());
    }
  }
  for (auto& [name, kernel] : by_name) changed.kernels.push_back(std::move(kernel));
  return changed;
}

}  // namespace kg::gate
