// Markdown, JUnit and the HTML page, whose text comes from pull requests.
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
  row.name = row.source = text;
  row.reasons = quoting(text);
  row.causes = {{text, text, text, text}};
  row.explanation = {quoting(text), text, text, text, {{text, 1, 2}}, {{text, text, text, text}}};
  row.history = {{text, text, text, 100}};
  RuleRow& rule = verdict.rules.emplace_back();
  rule.name = rule.benchmark = rule.against = text;
  rule.reasons = quoting(text);
  return verdict;
}

Xml junit_case_of_failed_test(const std::string& text) {
  Verdict verdict;
  verdict.tests.push_back({{.name = text, .effect = Effect::fail, .reasons = quoting(text)}});
  std::istringstream xml{report::junit(verdict)};
  Xml document;
  read_xml(xml, document);
  return document.get_child("testsuites.testsuite.testcase");
}

std::ptrdiff_t count_in(const std::string& text, const std::string& part) {
  return std::distance(boost::make_find_iterator(text, boost::first_finder(part)), {});
}

// The report of a verdict that has `text` in each kind of line, without its code spans.
std::string markdown_outside_code(const std::string& text) {
  Verdict verdict = verdict_saying(text);
  verdict.add_finding(Effect::fail, {Why::quotation, text}, Reason{Why::quotation, text});
  verdict.tests.push_back({{.name = text, .effect = Effect::fail, .reasons = quoting(text)}});
  BudgetRow& budget = verdict.budgets.emplace_back();
  budget.name = budget.counter = text;
  budget.reasons = quoting(text);
  verdict.plan.push_back({text, Outcome::not_run});
  std::string outside;
  bool is_code = false;
  for (const char character : report::markdown(verdict)) {
    if (character == '`') {
      is_code = !is_code;
    } else if (!is_code) {
      outside += character;
    }
  }
  return outside;
}

TEST(MarkdownText, MakesNoReferenceMentionOrMarkup) {
  for (const char* text :
       {"#12",       "!34",      "GH-7",    "@all",       "a/b#1",     "&5",        "$6",
        "%7",        "~bug",     "JIRA-8",  "TICKET9",    "deadbeef",  "1234567",   "a1b2c3d",
        ":tada:",    "www.",     "a@b.org", "http://a.b", "[a](b)",    "[[wiki]]",  "<img src>",
        "{+added+}", "__bold__", "$x$",     "/merge",     "&commat;a", "[issue:1]", "*iteration:1"}) {
    const std::string outside = markdown_outside_code(std::string{"it is "} + text);
    EXPECT_EQ(outside.find(text), std::string::npos) << text << " in\n" << outside;
  }
}

TEST(MarkdownText, CannotLeaveItsCodeSpanCellOrLine) {
  EXPECT_THAT(markdown_outside_code("`@a ``@b \\`@c |@d \\|@e\n\n@f\r@g"), Not(HasSubstr("@")));
  EXPECT_THAT(report::markdown(verdict_saying("a`b\\|c\nd")),
              HasSubstr("| `a`&grave;`b\\`&vert;`c`<br>`d` |"));
}

TEST(MarkdownText, LeavesPlainWordsAndNumbersAsProse) {
  Verdict verdict;
  verdict.add_finding(Effect::fail,
                      {Why::quotation, "It's slower (+2.5%, 104 µs): see gemm<4>, then run --all."});
  EXPECT_THAT(report::markdown(verdict),
              HasSubstr("It's slower (+2.5%, 104 µs): see `gemm<4>`, then run `--all`.\n"));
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
