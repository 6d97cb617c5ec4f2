// The build.ninja that CMake writes, and the file of rules that it includes.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace kg::gate {

using NinjaVariables = std::map<std::string, std::string>;

struct NinjaStep {
  std::string rule;
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;
  std::vector<std::string> earlier;  // what must only be built first
  NinjaVariables variables;
};

struct NinjaFile {
  std::map<std::string, NinjaVariables> rules;  // their variables are not expanded
  std::vector<NinjaStep> steps;
};

NinjaFile parse_ninja(const std::string& text);

}  // namespace kg::gate
