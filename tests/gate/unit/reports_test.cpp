#include <boost/property_tree/xml_parser.hpp>

#include "gate/support.hpp"
#include "model/units.hpp"
#include "report/report.hpp"

namespace {

using namespace kg::gate;
using namespace kg::gate::report;
using namespace support;

const std::string kHostile = "</script><b>\"a|b\" & `c` [d](http://e) @f 100%,\n::error::g\x1B[31m ]]>";

Verdict hostile_verdict() {
  Verdict verdict = judged(baseline_of({{kHostile, 100}}), {run_of({{kHostile, 120}})});
  verdict.benchmarks.at(0).source = "dir,1/perf.cpp:12";
  verdict.benchmarks.at(0).reasons = quoting(kHostile);
  verdict.add_finding(Effect::undecided, {Why::quotation, kHostile});
  return verdict;
}

Verdict large_verdict(int count, double new_time) {
  Times before;
  Times after;
  for (int i = 0; i < count; ++i) {
    before["family/kernel/" + std::to_string(i)] = 100;
    after["family/kernel/" + std::to_string(i)] = i == count - 1 ? 300 : new_time;
  }
  return judged(baseline_of(before), {run_of(after)});
}

TEST(Units, FitTheValue) {
  EXPECT_EQ(format_time(0.0123), "12.30 ns");
  EXPECT_EQ(format_time(999.96), "1.000 ms");
  EXPECT_EQ(format_time(3.5e8), "350.0 s");
  EXPECT_EQ(format_change(0.99999), "+0.0%");
  EXPECT_EQ(format_rate(3.05e12, "B/s"), "3.05 TB/s");
}

TEST(Terminal, AlignsAndEndsWithTheNextStep) {
  const Verdict verdict =
      judged(baseline_of({{"long/name", 2000}, {"µ", 5}}), {run_of({{"long/name", 2000}, {"µ", 10}})});
  EXPECT_THAT(terminal(verdict, {}),
              HasSubstr("benchmark  baseline       now   change  interval           status\n"
                        "µ          5.000 µs  10.00 µs  +100.0%  (+99.3 to +100.7)  slower\n"
                        "long/name  2.000 ms  2.000 ms    +0.0%  (-0.4 to +0.4)     ok\n"));
  EXPECT_THAT(terminal(verdict, {}),
              testing::EndsWith("Next: Fix the slowdown, or accept it: RECORD --reason '...'\n"));
  EXPECT_THAT(terminal(verdict, {.colour = true}), HasSubstr("\x1B[31mFAIL"));
  EXPECT_THAT(terminal(verdict, {.extent = report::Extent::one_screen}), Not(HasSubstr("long/name")));
}

TEST(Reports, FitOneScreenAndTellAnErrorOnce) {
  Times times;
  Times faster;
  for (int i = 0; i < 100; ++i) faster[std::to_string(i)] = (times[std::to_string(i)] = 100) / 2;
  Verdict verdict = judged(baseline_of(times), five_runs_of(faster));
  for (int i = 0; i < 50; ++i) verdict.add_finding(Effect::pass, {Why::quotation, std::to_string(i)});
  const auto screen = [&] { return terminal(verdict, {.extent = report::Extent::one_screen}); };
  EXPECT_LE(lines_of(screen()).size(), 12U);
  EXPECT_THAT(screen(), HasSubstr("145 more rows and notes"));

  const auto failure = [](const std::string& name, const std::string& text, bool is_the_sanitizers) {
    Verdict part{.tests = {{{name, Effect::fail, quoting(text)}, false, is_the_sanitizers}}};
    part.add_step(Effect::fail, {Why::quotation, "look at " + name});
    return part;
  };
  verdict = judged(baseline_of({{"a", 100}}), five_runs_of({{"a", 200}}));
  for (int i = 0; i < 40; ++i)
    verdict.merge(failure("t" + std::to_string(i), "wrong at " + std::to_string(i), false));
  EXPECT_EQ(next_step_of(verdict), "look at t0");
  verdict.merge(failure("race", "a race in k.cu:3", true));
  EXPECT_THAT(screen(),
              AllOf(testing::StartsWith("fail: race\n"),
                    HasSubstr("wrong at 0\n    The same in 39 more: t1, "), HasSubstr("Next: look at race")));
  EXPECT_LE(lines_of(screen()).size(), 20U);
}

TEST(Reports, KeepNamesAndReasonsAsText) {
  const Verdict verdict = hostile_verdict();
  EXPECT_THAT(terminal(verdict, {}),
              AllOf(Not(HasSubstr("\x1B")), Not(testing::ContainsRegex("\n *::error"))));
  EXPECT_THAT(html(verdict),
              AllOf(Not(HasSubstr("</script><b>")), HasSubstr("&lt;/script&gt;&lt;b&gt;&quot;a|b")));
  const std::string commands = annotations(verdict);
  EXPECT_EQ(std::ranges::count(commands, '\n'), 2);
  EXPECT_THAT(commands, AllOf(HasSubstr("::error file=dir%2C1/perf.cpp,line=12,title="),
                              HasSubstr("100%25%2C%0A%3A%3Aerror")));
  EXPECT_EQ(parse_verdict(format_verdict(verdict), "v").benchmarks.at(0).name, kHostile);
}

TEST(Junit, IsXmlAndCountsNoVerdictAsAnError) {
  std::istringstream xml{junit(hostile_verdict())};
  boost::property_tree::ptree tree;
  boost::property_tree::read_xml(xml, tree);
  EXPECT_EQ(tree.get<int>("testsuites.<xmlattr>.failures"), 1);
  EXPECT_EQ(tree.get<int>("testsuites.<xmlattr>.errors"), 1);
  EXPECT_THAT(tree.get<std::string>("testsuites.testsuite.testcase.error"),
              HasSubstr("</script><b>\"a|b\" &"));
}

TEST(Markdown, PutsTheWorstFirstAndKeepsWithinGitHubsLimits) {
  for (const double others : {100.0, 120.0}) {
    const Verdict verdict = large_verdict(2000, others);
    const std::string text = markdown(verdict);
    EXPECT_LE(text.size(), kLargestMarkdownBytes);
    EXPECT_LT(text.find("kernel/1999`"), text.find("kernel/0`"));
    EXPECT_THAT(text, HasSubstr("more lines do not fit"));
    EXPECT_EQ(text.find("<details>") < text.size(), text.find("</details>") < text.size());
    EXPECT_EQ(std::ranges::count(annotations(verdict), '\n'), others == 100 ? 1 : 10);
  }
}

TEST(Reports, MergeGpusAndShowLooseningFirst) {
  Verdict merged = large_verdict(2, 100);
  Verdict on_t4;
  on_t4.add_finding(Effect::pass, {Why::quotation, "a tolerance is wider"}).for_reviewers = true;
  on_t4.label("t4", "");
  merged.merge(on_t4);
  const std::string text = markdown(parse_verdict(format_verdict(merged), "v"));
  EXPECT_LT(text.find("`t4`: a tolerance is wider"), text.find("h100: family/kernel/1"));
  EXPECT_THAT(text, HasSubstr("h100: family/kernel/1"));
}

}  // namespace
