// Options that several commands have.
#pragma once

#include "builds/bases.hpp"
#include "commands/command.hpp"
#include "plan/project.hpp"

namespace kg::gate::commands {

Option build_option(std::string& build);
// They follow a --build.
std::vector<Option> project_options(Project& project);
Option filter_option(Selection& selection);
// That, and the programs.
std::vector<Option> selection_options(Selection& selection);
std::vector<Option> base_options(Base& base);
Option reason_option(std::string& reason);

}  // namespace kg::gate::commands
