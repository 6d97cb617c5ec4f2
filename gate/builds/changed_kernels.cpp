#include "builds/changed_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "builds/targets.hpp"
#include "machine/definitions.hpp"
#include "machine/objects.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

bool compiles_cuda(const NinjaStep& step) {
  return step.rule.starts_with("CUDA_COMPILER__");
}

// Symbols hold a hash of their file's path, and names do not.
std::string identity_of(const machine::Definition& function) {
  return fmt::format("{} {} {}", machine::kernel_name(function.code.symbol), function.code.architecture,
                     function.meaning);
}

bool is_a_tests_own(const NinjaStep& step, const Suite& suite) {
  return std::ranges::any_of(suite.test_programs, [&](const auto& test) {
    return step.outputs.front().find("CMakeFiles/" + test.first + ".dir/") != std::string::npos;
  });
}

class KernelSearch {
 public:
  KernelSearch(const Workspace& own, StepPairs& steps) : own_(own) {
    std::set<const NinjaStep*> same;
    for (const NinjaStep& step : own.graph.steps()) {
      if (!compiles_cuda(step)) continue;
      const std::string object = object_of(step, own.graph);
      const bool is_same = object.empty() || steps.of_step(step) == Sameness::same;
      if (is_same) same.insert(steps.counterpart(step));
      if (!is_same && machine::has_unreadable_kernels(object))
        changed_.unreadable.push_back(shown(source_of(step)));
      for (machine::Definition& function : machine::definitions_in(object)) {
        if (is_same) before_.insert(identity_of(function));
        functions_.emplace_back(&step, std::move(function));
      }
    }
    for (const NinjaStep& step : steps.bases_graph().steps()) {
      if (!compiles_cuda(step) || same.contains(&step)) continue;
      for (const machine::Definition& function :
           machine::definitions_in(object_of(step, steps.bases_graph())))
        before_.insert(identity_of(function));
    }
  }

  ChangedKernels run() {
    std::map<const NinjaStep*, std::set<std::string>> targets;
    for (const std::string& target : gated_targets(own_.suite)) {
      for (const NinjaStep* step : own_.graph.steps_behind(target)) targets[step].insert(target);
    }
    std::set<const NinjaStep*> with_parents;
    std::map<std::string, std::set<std::pair<std::string, std::string>>>
        namesakes;  // their symbols and places
    for (const auto& [step, function] : functions_) {
      if (function.code.launches_kernels()) with_parents.insert(step);
      namesakes[machine::kernel_name(function.code.symbol)].emplace(function.code.symbol,
                                                                    place_of(function, *step));
    }
    const std::set<std::string> callers = callers_of_new_code();
    std::map<std::pair<std::string, std::string>, ChangedKernel> found;
    for (const auto& [step, function] : functions_) {
      const std::string& symbol = function.code.symbol;
      if (!is_the_projects_kernel(function, *step) || (!is_new(function) && !callers.contains(symbol)))
        continue;
      const std::string place = place_of(function, *step);
      ChangedKernel& kernel =
          found.try_emplace({symbol, place}, ChangedKernel{machine::kernel_name(symbol), symbol, place})
              .first->second;
      kernel.targets.insert(targets[step].begin(), targets[step].end());
      kernel.may_be_a_child = kernel.may_be_a_child || with_parents.contains(step);
      const auto& others = namesakes[kernel.name];
      if (others.size() > 1) kernel.telling_code.insert(function.code.hash);
      // Without a line, one template in two files looks like two kernels.
      kernel.shares_its_symbol =
          !function.file.empty() &&
          std::ranges::count(others, symbol, &std::pair<std::string, std::string>::first) > 1;
    }
    for (auto& [key, kernel] : found) changed_.kernels.push_back(std::move(kernel));
    return changed_;
  }

 private:
  [[nodiscard]] bool is_new(const machine::Definition& function) const {
    return !before_.contains(identity_of(function));
  }

  // In relocatable code, a function that a kernel calls has code of its own, and may lie in another object.
  [[nodiscard]] std::set<std::string> callers_of_new_code() const {
    std::map<std::string, std::vector<std::string>> callers;
    std::vector<std::string> waiting;
    for (const auto& [step, function] : functions_) {
      for (const std::string& callee : function.code.callees) callers[callee].push_back(function.code.symbol);
      if (!function.code.is_a_kernel && is_new(function)) waiting.push_back(function.code.symbol);
    }
    std::set<std::string> found;
    for (std::size_t next = 0; next < waiting.size(); ++next) {
      for (const std::string& caller : callers[waiting[next]]) {
        if (found.insert(caller).second) waiting.push_back(caller);
      }
    }
    return found;
  }

  [[nodiscard]] bool is_the_projects_kernel(const machine::Definition& function,
                                            const NinjaStep& step) const {
    if (!function.code.is_a_kernel) return false;
    const fs::path file = file_of(function, step);
    if (file == source_of(step) && is_a_tests_own(step, own_.suite)) return false;
    // CUB and Thrust compile kernels for every case, and launch few of them.
    const std::string name = machine::kernel_name(function.code.symbol);
    return (!name.starts_with("cub::") && !name.starts_with("thrust::")) ||
           (!function.file.empty() && is_within(file, own_.folders.repository()) &&
            !own_.folders.is_in_build(file));
  }

  [[nodiscard]] fs::path real(const std::string& name) const {
    const auto [known, is_first] = real_.try_emplace(name);
    return is_first ? known->second = own_.folders.real(own_.graph.path_of(name)) : known->second;
  }
  [[nodiscard]] fs::path source_of(const NinjaStep& step) const { return real(step.inputs.front()); }
  [[nodiscard]] fs::path file_of(const machine::Definition& function, const NinjaStep& step) const {
    return function.file.empty() ? source_of(step) : real(function.file);
  }
  [[nodiscard]] std::string shown(const fs::path& file) const {
    return is_within(file, own_.folders.repository()) ? file.lexically_relative(own_.folders.repository())
                                                      : file;
  }
  [[nodiscard]] std::string place_of(const machine::Definition& function, const NinjaStep& step) const {
    return shown(file_of(function, step)) + (function.file.empty() ? "" : fmt::format(":{}", function.line));
  }

  const Workspace& own_;
  std::vector<std::pair<const NinjaStep*, machine::Definition>> functions_;
  std::set<std::string> before_;  // the identities of the base's functions
  mutable std::map<std::string, fs::path> real_;
  ChangedKernels changed_;
};

}  // namespace

ChangedKernels find_changed_kernels(const Workspace& own, StepPairs& steps) {
  const auto differs = [&](const NinjaStep& step) {
    return compiles_cuda(step) && fs::exists(own.graph.path_of(step.outputs.front())) &&
           steps.of_step(step) != Sameness::same;
  };
  return own.suite.gpu != "none" && std::ranges::any_of(own.graph.steps(), differs)
             ? KernelSearch{own, steps}.run()
             : ChangedKernels{};
}

}  // namespace kg::gate
