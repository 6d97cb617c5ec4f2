// The tests that run under the sanitizer and under delays.
#pragma once

#include <optional>

#include "model/comparison.hpp"
#include "model/suite.hpp"

namespace kg::gate {

// A case of a program with SANITIZE, or a test that kernelgate_sanitize names.
struct SanitizedTest {
  std::string group;  // the name that kernelgate_add_test was given, or the test's own
  std::string test;   // the case; "" for any other test
  std::string program;
  std::string filter;
  std::vector<std::string> command;  // of any other test

  [[nodiscard]] std::string name() const { return test.empty() ? group : group + '.' + test; }
  [[nodiscard]] std::vector<std::string> words() const {
    return command.empty() ? std::vector{program, "--gtest_filter=" + filter} : command;
  }
  [[nodiscard]] bool says(const char* word) const { return name().find(word) != std::string::npos; }
};

// Those that may differ from the base's. Without a base, the change is what is not committed. The first case
// of each program comes before any second, so that each gets some of the time.
std::vector<SanitizedTest> changed_sanitized_tests(const Suite& suite,
                                                   const std::optional<Comparison>& comparison);
std::vector<SanitizedTest> all_sanitized_tests(const Suite& suite);

}  // namespace kg::gate
