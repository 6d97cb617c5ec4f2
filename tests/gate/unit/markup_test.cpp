// JUnit and the HTML page, whose text comes from pull requests.
#include <boost/algorithm/string/find_iterator.hpp>
#include <boost/algorithm/string/finder.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include "gate/support.hpp"
#include "report/report.hpp"

namespace {

using namespace kg::gate;
using namespace support;
using Xml = boost::property_tree::ptree;

constexpr int kPlacesOfTheText = 14;

// One failing benchmark and one rule, with `text` wherever a name or a reason can be.
Verdict verdict_saying(const std::string& text) {
  Verdict verdict = judged(baseline_of({{"a", 100}}), {run_of({{"a", 120}})});
  Row& row = verdict.benchmarks.at(0);
  row.name = row.note = row.source = text;
  row.causes = {{text, text, text, text}};
  row.history = {{text, text, text, 100}};
  RuleRow& rule = verdict.rules.emplace_back();
  rule.name = rule.note = rule.benchmark = rule.against = text;
  return verdict;
}

Xml junit_case_of_failed_test(const std::string& text) {
  Verdict verdict;
  verdict.tests.push_back({{.name = text, .effect = Effect::fail, .note = text}});
  std::istringstream xml{report::junit(verdict)};
  Xml document;
  read_xml(xml, document);
  return document.get_child("testsuites.testsuite.testcase");
}

std::ptrdiff_t count_in(const std::string& text, const std::string& part) {
  return std::distance(boost::make_find_iterator(text, boost::first_finder(part)), {});
}

TEST(JunitText, ComesBackAsItWas) {
  const std::string first_line = "</failure> ]]> <!-- &amp; \"µ\" 'a.b'";
  const std::string text = first_line + "\n\n  indented \n";
  const Xml test = junit_case_of_failed_test(text);
  EXPECT_EQ(test.get<std::string>("failure"), text);
  EXPECT_EQ(test.get<std::string>("failure.<xmlattr>.message"), first_line);
}

TEST(JunitText, HasNoCharacterThatXmlForbids) {
  using std::string_literals::operator""s;
  const Xml test = junit_case_of_failed_test("a\0b\x1Bz\nz\uFFFF."s);
  EXPECT_EQ(test.get<std::string>("failure"), "a b z\nz .");
  EXPECT_EQ(test.get<std::string>("<xmlattr>.name"), "a b z z .");
}

TEST(Page, EscapesEveryText) {
  const std::string page = report::html(verdict_saying("<i a=\"&\">\x1B"));
  EXPECT_GE(count_in(page, "&lt;i a=&quot;&amp;&quot;&gt; "), kPlacesOfTheText);
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<i ")), Not(HasSubstr("\x1B"))));
}

TEST(Page, DoesNotReadTextAsATemplate) {
  const std::string tags = "{{{script}}} {{#open}}";
  EXPECT_GE(count_in(report::html(verdict_saying(tags)), tags), kPlacesOfTheText);
}

TEST(Page, LeavesOutWhatIsEmpty) {
  EXPECT_THAT(report::html({}), AllOf(HasSubstr("</html>"), Not(HasSubstr("<ul")), Not(HasSubstr("<h2"))));
  Verdict verdict;
  verdict.benchmarks.emplace_back();
  const std::string page = report::html(verdict);
  EXPECT_EQ(count_in(page, "<td></td>"), 6);
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<h3")), Not(HasSubstr("<svg"))));
}

}  // namespace
