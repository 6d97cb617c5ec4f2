// Names of kernels, short enough to read.
#pragma once

#include <map>
#include <set>
#include <string>

namespace kg::gate {

// Without its template's arguments.
std::string template_name(const std::string& name);

// Each name without its namespaces, and of long template arguments only what tells it from the others.
std::map<std::string, std::string> short_names(const std::set<std::string>& names);

}  // namespace kg::gate
