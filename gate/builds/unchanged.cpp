#include "builds/unchanged.hpp"

#include <algorithm>

#include "builds/definition.hpp"
#include "builds/self_contained.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// The loader and the known libraries read what these name, whatever a program's own code does.
bool is_pointed_at_files(const Overrides& variables, const Folders& folders) {
  return std::ranges::any_of(with_overrides(all_settings(), variables), [&](const auto& variable) {
    const auto& [name, value] = variable;
    const bool is_read = variables.contains(name) || name.starts_with("LD_") || name.starts_with("CU") ||
                         name.starts_with("NCCL_");
    return is_read && !name.starts_with("KERNELGATE_") && has_mark(folders.marked(folders.resolved(value)));
  });
}

std::vector<std::string> targets_that_may_be_the_same(const Suite& suite, StepPairs& steps) {
  std::vector<std::string> targets;
  targets.reserve(suite.test_programs.size() + suite.programs.size());
  for (const auto& [target, file] : suite.test_programs) targets.push_back(target);
  for (const Program& program : suite.programs) targets.push_back(program.target);
  std::erase_if(targets,
                [&](const std::string& target) { return steps.of_target(target) == Sameness::differs; });
  return targets;
}

}  // namespace

Unchanged find_unchanged(const Workspace& own, const BaseBuild& base, StepPairs& steps,
                         const std::function<bool(const fs::path&)>& is_the_gates) {
  const Suite& suite = own.suite;
  const Folders before{base.suite()};
  const bool is_all_the_same = std::ranges::all_of(base.differing_sources(), is_the_gates) &&
                               differing_options(before, own.folders).empty();

  Unchanged unchanged;
  SelfContained self_contained{own.graph, own.folders};
  if (!is_all_the_same) self_contained.read_ahead(targets_that_may_be_the_same(suite, steps));
  const auto is_same = [&](const std::string& name, const std::string& target, bool is_given_files) {
    const Sameness sameness = steps.of_target(target);
    if (sameness == Sameness::differs) return false;
    if (is_all_the_same) return true;
    std::string objection = self_contained.objection(target);
    if (objection.empty() && sameness == Sameness::unknown) objection = "not all that goes into it is known";
    if (objection.empty() && is_given_files)
      objection = "its arguments or variables name files of the project";
    if (!objection.empty()) unchanged.objections[name] = objection;
    return objection.empty();
  };
  for (const auto& [target, file] : suite.test_programs) {
    if (base.suite().test_programs.contains(target) &&
        is_same(target, target, is_pointed_at_files(suite.settings, own.folders)))
      unchanged.tests.insert(file);
  }
  for (const Program& program : suite.programs) {
    const Program* counterpart = base.suite().find_program(program.name);
    if (counterpart == nullptr || !changed_definition(*counterpart, before, program, own.folders).empty() ||
        before.marked(counterpart->command.front()) != own.folders.marked(program.command.front()))
      continue;
    if (program.harness == Harness::pytest) {
      if (counterpart->harness == Harness::pytest)
        (is_all_the_same ? unchanged.programs : unchanged.by_reads).insert(program.name);
      continue;
    }
    const bool is_given_files =
        is_pointed_at_files(program.variables, own.folders) ||
        std::any_of(program.command.begin() + 1, program.command.end(), [&](const std::string& word) {
          return has_mark(own.folders.marked(word)) || word.find("flagfile") != std::string::npos;
        });
    if (is_same(program.name, program.target, is_given_files)) unchanged.programs.insert(program.name);
  }
  return unchanged;
}

}  // namespace kg::gate
