#include "formats/ctest.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

#include <utility>
#include "formats/json.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

// The name in "3/10 Test: NAME", or "".
std::string test_opened_by(const std::string& line, const std::string& previous) {
  const std::size_t end = line.find_first_not_of("0123456789/");
  constexpr std::string_view kWord = " Test: ";
  if (end == 0 || end == std::string::npos || line.compare(end, kWord.size(), kWord) != 0) return "";
  const std::string name = line.substr(end + kWord.size());
  return previous == fmt::format("{} Testing: {}", line.substr(0, end), name) ? name : "";
}

// Each line is "INDEX:NAME".
void mark(CtestResults& outcomes, const std::string& list, TestStatus status) {
  for (const std::string& line : lines_of(list)) {
    CtestResult& outcome = outcomes[line.substr(line.find(':') + 1)];
    if (outcome.status == TestStatus::passed) outcome.status = status;
  }
}

}  // namespace

std::vector<ListedTest> parse_test_list(std::string bytes) {
  // Scripts that CTest includes may print before it does.
  if (!bytes.starts_with('{')) bytes.erase(0, bytes.find("\n{"));
  const Json document = parse_json(std::move(bytes), "ctest's list of tests");
  std::vector<ListedTest> tests;
  for (const Json& test : member(document, "tests")) {
    ListedTest& listed = tests.emplace_back();
    listed.name = field<std::string>(test, "name");
    listed.command = field<std::vector<std::string>>(test, "command", {});
    for (const Json& property : member(test, "properties")) {
      const auto name = field<std::string>(property, "name");
      listed.properties.insert(name);
      if (name == "FIXTURES_REQUIRED") listed.fixtures = field<std::vector<std::string>>(property, "value");
      if (name.starts_with("ENVIRONMENT")) listed.environment += member(property, "value").dump();
      const bool is_a_reading =
          name == "WILL_FAIL" || name == "SKIP_RETURN_CODE" || name.ends_with("_REGULAR_EXPRESSION");
      if (is_a_reading) listed.reading += property.dump();
      if (is_a_reading || name.starts_with("ENVIRONMENT") || name == "WORKING_DIRECTORY") {
        // A single value is a list of one.
        for (const Json& value : member(property, "value"))
          listed.settings[name].push_back(value.is_string() ? value.get<std::string>() : value.dump());
      }
      if (name == "DISABLED") listed.disabled = field<bool>(property, "value");
      if (name == "DEPENDS") listed.depends = field<std::vector<std::string>>(property, "value");
      if (name == "RESOURCE_GROUPS") listed.has_resource_groups = true;
      if (name == "LABELS") listed.labels = field<std::vector<std::string>>(property, "value");
    }
  }
  return tests;
}

CtestResults parse_test_logs(std::istream& log, const std::string& failed, const std::string& disabled) {
  constexpr std::size_t kTailBytes = 2000;
  CtestResults outcomes;
  CtestResult* current = nullptr;
  bool in_output = false;
  std::string reason;  // why the next test did not start
  std::string previous;
  for (std::string line; std::getline(log, line);) {
    if (in_output) {
      const std::size_t end = line.rfind("<end of output>");
      in_output = end == std::string::npos;
      if (previous != "Output:") current->output += line.substr(0, end) + '\n';
      if (current->output.size() > 2 * kTailBytes)
        current->output.erase(0, current->output.size() - kTailBytes);
    } else if (line.starts_with("Failed test dependencies:") || line.starts_with("Unable to find ")) {
      reason = line;
    } else if (const std::string name = test_opened_by(line, previous); !name.empty()) {
      current = &outcomes[name];
      current->status = reason.starts_with("Failed") ? TestStatus::blocked : TestStatus::passed;
      current->output = std::exchange(reason, "");
      current->places.insert(line.substr(0, line.find(' ')));
    } else {
      in_output = line == "Output:" && current != nullptr;
    }
    previous = line;
  }
  mark(outcomes, failed, TestStatus::failed);
  mark(outcomes, disabled, TestStatus::skipped);
  return outcomes;
}

std::string format_test(const ListedTest& test) {
  std::string text = "add_test(" + cmake_argument(test.name);
  for (const std::string& word : test.command) text += ' ' + cmake_argument(word);
  text += ")\n";
  for (auto [name, values] : test.settings) {
    for (std::string& value : values) {
      if (name != "WORKING_DIRECTORY") boost::replace_all(value, ";", "\\;");
    }
    text += fmt::format("set_tests_properties({} PROPERTIES {} {})\n", cmake_argument(test.name), name,
                        cmake_argument(join(values, ";")));
  }
  return text;
}

std::string cmake_argument(const std::string& text) {
  const std::string fence(static_cast<std::size_t>(std::ranges::count(text, '=')) + 1, '=');
  return fmt::format("[{0}[{1}]{0}]", fence, text);
}

}  // namespace kg::gate
