#include "builds/definition.hpp"

#include "model/text.hpp"

namespace kg::gate {

std::vector<std::string> changed_definition(const Program& before, const Folders& then, const Program& after,
                                            const Folders& now) {
  const auto marked = [](std::vector<std::string> words, const Folders& folders) {
    for (std::string& word : words) word = folders.marked(word);
    return words;
  };
  const auto arguments = [&](const Program& program, const Folders& folders) {
    return marked({program.command.begin() + 1, program.command.end()}, folders);
  };
  const auto variables = [&](const Program& program, const Folders& folders) {
    return TestEnvironment{marked(program.environment.assignments, folders),
                           marked(program.environment.modifications, folders)}
        .applied_to({});
  };
  std::vector<std::string> changes;
  if (arguments(before, then) != arguments(after, now)) changes.emplace_back("its arguments change");
  if (const std::vector<std::string> names =
          differing_variables(variables(before, then), variables(after, now));
      !names.empty())
    changes.push_back("its environment changes in " + join(names));
  if (before.is_defined && then.marked(before.directory) != now.marked(after.directory))
    changes.emplace_back("its working folder changes");
  const auto ranges = [](std::optional<TraceOptions> trace) {
    if (trace) trace->name.clear();
    return trace;
  };
  if (ranges(before.trace) != ranges(after.trace)) changes.emplace_back("what is traced of it changes");
  return changes;
}

}  // namespace kg::gate
