// Environment variables, and what CTest's test properties do to them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kg::gate {

using Variables = std::map<std::string, std::string>;
// Without a value, a variable is unset.
using Overrides = std::map<std::string, std::optional<std::string>>;

Variables with_overrides(Variables variables, const Overrides& overrides);
std::vector<std::string> differing_variables(const Overrides& one, const Overrides& other);

// The entries of a test's ENVIRONMENT ("NAME=VALUE") and ENVIRONMENT_MODIFICATION ("NAME=OPERATION:VALUE").
struct TestEnvironment {
  std::vector<std::string> assignments;
  std::vector<std::string> modifications;

  // The variables that it names, as they end up in a test that CTest starts in `outer`.
  [[nodiscard]] Overrides applied_to(const Variables& outer) const;
};

}  // namespace kg::gate
