// JUnit and GitHub's annotations. Both list the same cases.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <map>
#include <sstream>

#include "report/report.hpp"
#include "report/wording.hpp"

namespace kg::gate::report {
namespace {

using Xml = boost::property_tree::ptree;

struct Case {
  const Item* item;
  std::string name;
  std::string message;
  std::string place;  // file:line
  bool skipped = false;
};

std::string benchmark_message(const Row& row) {
  const Cells cells = cells_of(row);
  std::vector<std::string> lines = describe_why(row);
  lines.insert(
      lines.begin(),
      {cells.status +
           (row.ratio ? fmt::format(": {} -> {} ({})", cells.baseline, cells.now, cells.change) : ""),
       describe(row.reasons)});
  std::erase(lines, "");
  return join(lines, "\n");
}

std::vector<Case> cases_of(const Verdict& verdict) {
  std::vector<Case> cases;
  for (const Finding* finding : ordered_findings(verdict)) {
    if (finding->effect != Effect::pass) {
      cases.push_back(
          {finding, printable(shortened(describe(finding->reasons), 100)), describe(finding->reasons), ""});
    }
  }
  for (const TestRow& test : verdict.tests) {
    cases.push_back({&test, test.name, describe(test.reasons), test.place, test.skipped});
  }
  for (const Row* row : by_severity(verdict)) {
    // A file outside the repository cannot be annotated.
    const bool has_a_line =
        row->explanation && !row->explanation->place.empty() && !row->explanation->place.starts_with('/');
    cases.push_back({row, row->name, benchmark_message(*row),
                     has_a_line ? row->explanation->place : row->source, row->status == Status::skipped});
  }
  for (const RuleRow& rule : verdict.rules) {
    cases.push_back(
        {&rule, rule.name,
         fmt::format("{}: {}. {}", name_of(rule.status), describe_ratio(rule), describe(rule.reasons)),
         rule.place, rule.status == RuleStatus::skipped});
  }
  for (const BudgetRow& budget : verdict.budgets) {
    cases.push_back(
        {&budget, budget.name,
         fmt::format("{}: {}\n{}", name_of(budget.status), describe_amount(budget), describe_details(budget)),
         budget.place, budget.status == RuleStatus::skipped});
  }
  return cases;
}

// No verdict is an error and not a skip, which most CI systems would show as green.
const char* junit_element(const Case& test) {
  if (test.item->effect == Effect::pass) return test.skipped ? "skipped" : "";
  return test.item->effect == Effect::fail ? "failure" : "error";
}

// The writer escapes markup, but lets through the control characters that XML forbids.
void set_attribute(Xml& element, const std::string& name, const std::string& value) {
  element.put("<xmlattr>." + name, printable(value));
}

Xml& add_group(Xml& parent, const char* tag, const std::string& name, const std::vector<Case>& cases) {
  const auto count = [&](std::string_view element) {
    return std::to_string(std::ranges::count(cases, element, junit_element));
  };
  Xml& group = parent.add_child(tag, {});
  set_attribute(group, "name", name);
  set_attribute(group, "tests", std::to_string(cases.size()));
  set_attribute(group, "failures", count("failure"));
  set_attribute(group, "errors", count("error"));
  set_attribute(group, "skipped", count("skipped"));
  return group;
}

void add_case(Xml& suite, const std::string& suite_name, const Case& test) {
  Xml& element = suite.add_child("testcase", {});
  set_attribute(element, "classname", suite_name);
  set_attribute(element, "name", test.name);
  const std::string message = printable(test.message, true);
  if (const std::string outcome = junit_element(test); !outcome.empty()) {
    set_attribute(element.add(outcome, message), "message", message.substr(0, message.find('\n')));
  } else if (!message.empty()) {
    element.add("system-out", message);
  }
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
  Xml document;
  Xml& root = add_group(document, "testsuites", "KernelGate", cases);
  for (const auto& [name, members] : suites) {
    Xml& suite = add_group(root, "testsuite", name, members);
    for (const Case& test : members) add_case(suite, name, test);
  }
  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2, "UTF-8"));
  return text.str();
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
