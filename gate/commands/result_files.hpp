// Result files, as the commands that take them read them.
#pragma once

#include "commands/command.hpp"
#include "model/baseline.hpp"
#include "model/policy.hpp"

namespace kg::gate::commands {

struct ResultFiles {
  std::vector<std::string> paths;
  std::string policy_file;
  std::optional<int> device;
  std::string program;

  // For all but the paths.
  std::vector<Option> options();
  Option paths_option();

  [[nodiscard]] Policy policy() const;
  // Under the names that `baseline` knows. Throws InputError if they are not runs of the same thing.
  [[nodiscard]] std::vector<Run> read(const Policy& policy, const std::optional<Baseline>& baseline) const;
};

}  // namespace kg::gate::commands
