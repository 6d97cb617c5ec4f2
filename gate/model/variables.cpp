#include "model/variables.hpp"

#include <algorithm>

namespace kg::gate {
namespace {

std::pair<std::string, std::string> split_at(const std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  return {text.substr(0, at), at == std::string::npos ? "" : text.substr(at + 1)};
}

std::optional<std::string> modified(const std::optional<std::string>& old, const std::string& operation,
                                    const std::string& value) {
  if (operation == "unset") return std::nullopt;
  if (operation == "set" || old.value_or("").empty()) return value;
  std::string separator;
  if (operation.starts_with("path_list_")) separator = ":";
  if (operation.starts_with("cmake_list_")) separator = ";";
  return operation.ends_with("_append") ? old.value_or("") + separator + value
                                        : value + separator + old.value_or("");
}

}  // namespace

Variables with_overrides(Variables variables, const Overrides& overrides) {
  for (const auto& [name, value] : overrides) {
    variables.erase(name);
    if (value) variables[name] = *value;
  }
  return variables;
}

std::vector<std::string> differing_variables(const Overrides& one, const Overrides& other) {
  Overrides differing;
  std::ranges::set_symmetric_difference(one, other, std::inserter(differing, differing.end()));
  std::vector<std::string> names;
  for (const auto& [name, value] : differing) names.push_back(name);
  return names;
}

Overrides TestEnvironment::applied_to(const Variables& outer) const {
  Overrides assigned;
  for (const std::string& entry : assignments) {
    const auto [name, value] = split_at(entry, '=');
    assigned[name] = value;
  }
  Overrides result = assigned;
  for (const std::string& entry : modifications) {
    const auto [name, rest] = split_at(entry, '=');
    const auto [operation, value] = split_at(rest, ':');
    if (outer.contains(name)) assigned.try_emplace(name, outer.at(name));
    result.try_emplace(name, assigned[name]);
    result[name] = operation == "reset" ? assigned[name] : modified(result[name], operation, value);
  }
  return result;
}

}  // namespace kg::gate
