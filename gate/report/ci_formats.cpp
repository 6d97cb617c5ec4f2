// JUnit and GitHub's annotations. Both list the same cases.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "report/report.hpp"
#include "report/wording.hpp"

namespace kg::gate::report {
namespace {

struct Case {
  const Item* item;
  std::string name;
  std::string message;
  std::string place;  // file:line
  bool skipped = false;
};

std::string benchmark_message(const Row& row) {
  const Cells cells = cells_of(row);
  std::vector<std::string> lines = describe_causes(row);
  lines.insert(
      lines.begin(),
      {cells.status +
           (row.ratio ? fmt::format(": {} -> {} ({})", cells.baseline, cells.now, cells.change) : ""),
       row.note});
  std::erase(lines, "");
  return join(lines, "\n");
}

std::vector<Case> cases_of(const Verdict& verdict) {
  std::vector<Case> cases;
  for (const Finding* finding : ordered_findings(verdict)) {
    if (finding->effect != Effect::pass) {
      cases.push_back({finding, printable(shortened(finding->note, 100)), finding->note, ""});
    }
  }
  for (const TestRow& test : verdict.tests) {
    cases.push_back({&test, test.name, test.note, "", test.skipped});
  }
  for (const Row* row : by_severity(verdict)) {
    cases.push_back({row, row->name, benchmark_message(*row), row->source, row->status == Status::skipped});
  }
  for (const RuleRow& rule : verdict.rules) {
    cases.push_back({&rule, rule.name,
                     fmt::format("{}: {}. {}", name_of(rule.status), describe_ratio(rule), rule.note),
                     rule.place, rule.status == RuleStatus::skipped});
  }
  return cases;
}

// No verdict is an error and not a skip, which most CI systems would show as green.
const char* junit_element(const Case& test) {
  if (test.item->effect == Effect::pass) return test.skipped ? "skipped" : "";
  return test.item->effect == Effect::fail ? "failure" : "error";
}

std::string junit_counts(const std::vector<Case>& cases) {
  const auto count = [&](std::string_view element) {
    return std::ranges::count(cases, element, junit_element);
  };
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", cases.size(), count("failure"),
                     count("error"), count("skipped"));
}

std::string command_data(const std::string& text) {
  std::string data = printable(text, true);
  boost::replace_all(data, "%", "%25");
  boost::replace_all(data, "\n", "%0A");
  return data;
}

std::string command_property(const std::string& text) {
  std::string property = command_data(shortened(text, 250));
  boost::replace_all(property, ":", "%3A");
  boost::replace_all(property, ",", "%2C");
  return property;
}

}  // namespace

std::string junit(const Verdict& verdict) {
  const std::vector<Case> cases = cases_of(verdict);
  std::map<std::string, std::vector<Case>> suites;
  for (const Case& test : cases) {
    std::vector<std::string> parts{"kernelgate", test.item->gpu, test.item->program};
    std::erase(parts, "");
    suites[join(parts, ".")].push_back(test);
  }
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"KernelGate\" {}>\n",
                  junit_counts(cases));
  for (const auto& [name, members] : suites) {
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", escape_markup(name), junit_counts(members));
    for (const Case& test : members) {
      xml += fmt::format(R"(    <testcase classname="{}" name="{}">)", escape_markup(name),
                         escape_markup(test.name));
      if (const std::string_view element = junit_element(test); !element.empty()) {
        xml += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", element,
                           escape_markup(test.message.substr(0, test.message.find('\n'))),
                           escape_markup(test.message));
      } else if (!test.message.empty()) {
        xml += fmt::format("<system-out>{}</system-out>", escape_markup(test.message));
      }
      xml += "</testcase>\n";
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

std::string annotations(const Verdict& verdict) {
  constexpr std::size_t kMostOfASeverity = 10;
  constexpr std::size_t kLongestMessage = 4000;
  std::map<std::string, std::size_t> counts;
  std::string commands;
  for (const Case& test : cases_of(verdict)) {
    const char* severity = test.item->effect == Effect::undecided ? "warning" : "error";
    if (test.item->effect == Effect::pass || ++counts[severity] > kMostOfASeverity) continue;
    std::string properties;
    if (const std::size_t colon = test.place.rfind(':'); colon != std::string::npos) {
      properties = fmt::format("file={},line={},", command_property(test.place.substr(0, colon)),
                               command_property(test.place.substr(colon + 1)));
    }
    const std::string title = test.item->gpu.empty() ? test.name : test.item->gpu + ' ' + test.name;
    commands += fmt::format("::{} {}title={}::{}\n", severity, properties, command_property(title),
                            command_data(shortened(test.message, kLongestMessage)));
  }
  return commands;
}

}  // namespace kg::gate::report
