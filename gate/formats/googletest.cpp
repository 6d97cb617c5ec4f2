#include "formats/googletest.hpp"

#include <algorithm>

#include "formats/encoding.hpp"
#include "formats/json.hpp"
#include "formats/json_tree.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

// Where char is signed, GoogleTest escapes each byte of a UTF-8 character as if it were a character itself.
Json parse_report(std::string bytes, const std::string& file) {
  std::string mended;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (bytes.compare(at, 4, "\\u00") == 0 && at + 5 < bytes.size() && bytes[at + 4] >= '8') {
      mended += static_cast<char>(std::strtol(bytes.substr(at + 4, 2).c_str(), nullptr, 16));
      at += 5;
    } else {
      mended += bytes[at];
      if (bytes[at] == '\\') mended += bytes[++at];
    }
  }
  // A test's own properties may repeat a key.
  JsonTree tree{true};
  within(file, [&] { Json::sax_parse(mend_json(to_utf8(std::move(mended))), &tree); });
  return tree.take();
}

void add_case(TestCases& cases, const Json& test) {
  for (const Json& failure : member(test, "failures"))
    cases.failures.push_back(field<std::string>(failure, "failure", ""));
  const auto result = field<std::string>(test, "result", "");
  if (result == "SUPPRESSED") {
    cases.declared_skips.emplace_back("its name says DISABLED");
    return;
  }
  ++cases.started;
  if (result != "SKIPPED") {
    ++cases.completed;
  } else if (const auto reason = field<std::string>(test, "declared_skip", ""); !reason.empty()) {
    cases.declared_skips.push_back(reason);
  } else {
    cases.undeclared_skips.push_back(field<std::string>(test, "name", ""));
  }
}

}  // namespace

TestCases parse_test_cases(std::string bytes, const std::string& file) {
  const Json report = parse_report(std::move(bytes), file);
  TestCases cases;
  for (const Json& suite : member(report, "testsuites")) {
    for (const Json& test : member(suite, "testsuite")) add_case(cases, test);
  }
  return cases;
}

std::vector<std::pair<std::string, TestCases>> parse_each_case(std::string bytes, const std::string& file) {
  const Json report = parse_report(std::move(bytes), file);
  std::vector<std::pair<std::string, TestCases>> all;
  for (const Json& suite : member(report, "testsuites")) {
    for (const Json& test : member(suite, "testsuite")) {
      const std::string name = field<std::string>(suite, "name") + '.' + field<std::string>(test, "name");
      add_case(all.emplace_back(name, TestCases{}).second, test);
    }
  }
  return all;
}

std::vector<std::string> parse_test_names(std::string bytes, const std::string& file) {
  std::vector<std::string> names;
  for (auto& [name, result] : parse_each_case(std::move(bytes), file)) names.push_back(std::move(name));
  return names;
}

std::string filter_for_case(const std::string& name, const std::vector<std::string>& all) {
  const auto pattern_for = [](std::string text) {
    std::ranges::replace_if(text, [](char sign) { return sign == '-' || sign == ':' || sign == '*'; }, '?');
    return text;
  };
  const auto fits = [](const std::string& pattern, const std::string& text) {
    return std::ranges::equal(pattern, text,
                              [](char wanted, char found) { return wanted == '?' || wanted == found; });
  };
  const std::string pattern = pattern_for(name);
  std::vector<std::string> others;
  for (const std::string& other : all) {
    if (fits(pattern, other) && !fits(pattern_for(other), name)) others.push_back(pattern_for(other));
  }
  return others.empty() ? pattern : pattern + '-' + join(others, ":");
}

}  // namespace kg::gate
