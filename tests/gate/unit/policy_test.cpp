#include "baselines/audit.hpp"
#include "gate/support.hpp"

namespace {

using namespace kg::gate;
using namespace support;

auto parsing(const std::string& json) {
  return [json] { policy_of(json); };
}

TEST(Policy, TakesCommentsAndPercentsAndLetsLaterItemsWin) {
  const Policy policy = policy_of(
      "\xEF\xBB\xBF// ours\r\n"
      R"({"tolerance": "5 %", /* why */ "floor": "250ns", "benchmarks": [
      {"match": "gemm/*", "tolerance": 0.08},  // power-bound
      {"match": "*/small", "gpus": ["t4"], "tolerance": "12%", "gate": "ratio"}]})");
  EXPECT_DOUBLE_EQ(policy.limits("scale", "t4").tolerance, 0.05);
  EXPECT_EQ(policy.limits("gemm/small", "t4").floor_us, 0.25);
  EXPECT_DOUBLE_EQ(policy.limits("gemm/small", "h100").tolerance, 0.08);
  EXPECT_DOUBLE_EQ(policy.limits("gemm/small", "t4").tolerance, 0.12);
  EXPECT_FALSE(policy.limits("gemm/small", "t4").gate_time);
}

TEST(Policy, ReportsMistakesWithTheirLine) {
  EXPECT_THAT(parsing("/* a\nb */\n{\n\"tolerence\": 1}"),
              refuses_with(R"(policy.json:4: unknown key "tolerence"; here it may be format, tolerance)"));
  EXPECT_THAT(parsing("{\"benchmarks\": [\n{\"match\": \"a\"},\n{\"match\": \"b\",\n\"tol\": 1}]}"),
              refuses_with("policy.json:4: unknown key"));
  EXPECT_THAT(parsing("{\"benchmarks\": [\n{\"match\": \"a\"},\n{\"floor\": \"1us\"}]}"),
              refuses_with(R"(policy.json:3: "match" is missing)"));
  EXPECT_THAT(parsing("{\n\"tolerance\": 5}"), refuses_with(R"(policy.json:2: "tolerance": "5" is unclear)"));
  EXPECT_THAT(parsing("{\"floor\": \"1us\",\n\"floor\": \"2us\"}"),
              refuses_with(R"(policy.json:2: the key "floor" appears twice)"));
  EXPECT_THAT(parsing("{\n\"floor\": \"1us\",\n}"), refuses_with("line 3"));
  EXPECT_THAT(parsing(R"({"tolerance": "-1%"})"), refuses_with("from zero up"));
  EXPECT_THAT(parsing(R"({"floor": 1})"), refuses_with("needs a unit"));
  EXPECT_THAT(parsing(R"({"format": 2, "later": 1})"), refuses_with("format 2"));
  EXPECT_THAT(parsing(R"({"benchmarks": [{"match": "a", "gpus": ["H100"]}]})"),
              refuses_with(R"(such as "h100")"));
  EXPECT_THAT(parsing(R"({"waivers": [{"match": "a", "reason": "x", "expires": "2030-02-30"}]})"),
              refuses_with("must be a date"));
  EXPECT_THAT(parsing(R"({"waivers": [{"match": "a", "reason": " ", "expires": "2030-02-01"}]})"),
              refuses_with("may not be empty"));
}

TEST(Policy, FindsPatternsThatMatchNothing) {
  const Policy policy = policy_of(R"({"benchmarks": [{"match": "scale/*"},
      {"match": "scael/*"}],
      "rules": [{"name": "r", "benchmark": "scale/1", "against": "copy", "at_least": "85%", "gpus": []}]})");
  EXPECT_THAT(policy.unmatched({"scale/1"}),
              testing::ElementsAre(HasSubstr(R"(policy.json:2: the pattern "scael/*")"),
                                   HasSubstr(R"(policy.json:3: the rule names "copy")")));
  EXPECT_DOUBLE_EQ(policy.rules.at(0).at_least, 0.85);
}

TEST(Policy, AnEmptyListOfGpusCoversNone) {
  const Policy policy = policy_of(R"({"benchmarks": [{"match": "a", "gpus": [], "tolerance": "90%"}],
      "budgets": [{"match": "a", "gpus": [], "counter": "waits", "at_most": 9}],
      "waivers": [{"match": "a", "gpus": [], "reason": "slow", "expires": "2099-01-01"}],
      "reasons": [{"match": "a", "gpus": [], "reason": "slow"}, {"match": "a", "reason": "everywhere"}]})");
  for (const char* gpu : {"t4", ""}) {
    EXPECT_EQ(policy.limits("a", gpu).tolerance, Limits{}.tolerance);
    EXPECT_TRUE(policy.limits("a", gpu).budgets.empty());
    EXPECT_EQ(policy.waiver("a", gpu), nullptr);
    EXPECT_FALSE(policy.reasons.at(0).scope.covers("a", gpu));
    EXPECT_TRUE(policy.reasons.at(1).scope.covers("a", gpu));
  }
  EXPECT_THAT(text_of(audit({.policy = policy}, {}, "baselines")),
              HasSubstr(R"(policy.json:3: it has an empty "gpus")"));
}

}  // namespace
