// Tests, as GoogleTest and CTest report them.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace kg::gate {

// Names a file in which the kit lists the checks that it could not make, one to a line.
inline constexpr const char* kUncheckedFileVariable = "KERNELGATE_UNCHECKED_FILE";

// What one process of a GoogleTest program did.
struct TestCases {
  std::size_t started = 0;
  std::size_t completed = 0;
  std::vector<std::string> failures;
  std::vector<std::string> declared_skips;
  std::vector<std::string> undeclared_skips;
};

struct ListedTest {
  std::string name;
  std::vector<std::string> labels;
  std::string environment;
  std::string reading;  // the properties by which CTest tells whether it passed
  bool disabled = false;
  std::vector<std::string> depends;
  std::vector<std::string> fixtures;
  bool has_resource_groups = false;
  std::set<std::string> properties;  // the names of all that it has
  std::vector<std::string> command;
  // The properties that say how it runs and whether it passed, each as a list.
  std::map<std::string, std::vector<std::string>> settings;
};

enum class TestStatus : std::uint8_t {
  passed,
  failed,
  skipped,
  blocked
};  // blocked: a test that it needs failed

struct CtestResult {
  TestStatus status = TestStatus::passed;
  std::string output;            // its end
  std::set<std::string> places;  // the numbers of the tests of that name that had their turn
};

// By name.
using CtestResults = std::map<std::string, CtestResult>;

}  // namespace kg::gate
