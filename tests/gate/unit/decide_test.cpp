// `decide` on evidence from several references, as tables. outcomes_test.cpp has the cases of one baseline.
#include "gate/support.hpp"
#include "judge/next.hpp"

namespace {

using namespace kg::gate;
using namespace support;

// What one build gives in each of ten processes. Lists are gone through in turn.
struct Side {
  std::vector<double> a{100};
  std::vector<double> counts{2};  // of `a`
  std::string grid = "8";
  std::string error;
};

// A program with the benchmarks `a` and `b`. Its baseline is of Side{}, and `b` always takes 200.
struct Situation {
  const char* name;
  Side now;
  std::optional<Side> other;  // the base or the baseline's commit; nothing if that does not build
  Environment changes;        // since the baseline
  OtherUsers users;
  bool is_nightly = false;
};

std::vector<kg::gate::Run> ten_runs_of(const Side& side, Environment environment,
                                       const std::string& counter) {
  environment.insert({"gpu_uuid", "GPU-1"});
  environment.insert(kH100.begin(), kH100.end());
  std::vector<kg::gate::Run> runs;
  for (std::size_t i = 0; i < 10; ++i) {
    Measured& a = runs.emplace_back(run_of({{"a", side.a[i % side.a.size()]}, {"b", 200}}, environment))
                      .benchmarks["a"];
    a.counters[counter] = side.counts[i % side.counts.size()];
    if (!side.grid.empty()) a.kernels = {{.name = "k", .grid = side.grid}};
    if (!side.error.empty()) a.end_with(RunStatus::error, side.error);
  }
  return runs;
}

// Gives `next` all that it asks for, ten runs at once.
Evidence evidence_of(Question question, const Situation& situation, const Policy& policy) {
  const std::string counter = policy.budgets.empty() ? "waits" : policy.budgets.front().counter;
  const auto runs_of = [&](const Side& side) { return ten_runs_of(side, situation.changes, counter); };
  Evidence evidence{question,
                    {.today = "2030-01-15", .is_nightly = situation.is_nightly, .time_limit_s = 1},
                    record(ten_runs_of({}, {}, counter), std::nullopt, "", "")};
  for (Request request = next(evidence, policy); request.kind == Request::Kind::runs;
       request = next(evidence, policy)) {
    Sample& sample = evidence.sample(request.reference);
    sample = {.runs = runs_of(situation.now), .seconds = 100};
    if (request.reference == Reference::baseline) continue;
    sample.partners = runs_of(situation.other.value_or(Side{}));
    if (!situation.other) sample = {.failure = "it does not build"};
  }
  if (next(evidence, policy).kind == Request::Kind::other_users) evidence.other_users = situation.users;
  return evidence;
}

struct Line {
  Situation situation;
  int exit_code;
  std::optional<Why> why;  // that one of the verdict's items must have
};

void expect_table(Question question, const std::string& policy_text, const std::vector<Line>& table) {
  const Policy policy = policy_of(policy_text);
  for (const Line& line : table) {
    const Verdict verdict = decide(evidence_of(question, line.situation, policy), policy);
    SCOPED_TRACE(line.situation.name + ('\n' + text_of(verdict)));
    EXPECT_EQ(exit_code(verdict.effect()), line.exit_code);
    const auto in = [&](const auto&... lists) {
      return (
          std::ranges::any_of(lists, [&](const Item& item) { return !line.why || item.has(*line.why); }) ||
          ...);
    };
    EXPECT_TRUE(in(verdict.benchmarks, verdict.rules, verdict.budgets, verdict.findings));
  }
}

const Environment kOtherDriver{{"driver_version", "590"}};
const Environment kOtherCard{{"gpu_uuid", "GPU-2"}};
const Side kSame;

TEST(Decide, AgainstABase) {
  expect_table(
      Question::base, "{}",
      {{{"unchanged", kSame, kSame}, 0},
       {{"slower", {{110}}, kSame}, 1},
       {{"both are slower", {{110}}, Side{{110}}}, 0, Why::baseline_has_moved},
       {{"too noisy", {{60, 170}}, kSame}, 3, Why::slowdown_could_hide},
       {{"an error", {.error = "wrong"}, kSame}, 1},
       {{"no base, and the baseline clears it", kSame, std::nullopt}, 0, Why::baseline_stands_in},
       {{"no base, and the baseline does not", {{110}}, std::nullopt}, 1},
       {{"an error in the base", kSame, Side{.error = "wrong"}}, 0, Why::against_the_baseline_because},
       {{"slower beside another user", {{110}}, kSame, {}, {1, 90}}, 3, Why::slower_but},
       {{"a pass beside a busy user", kSame, kSame, {}, {0, 90}}, 3, Why::pairs_were_diluted},
       {{"a pass beside an idle user", kSame, kSame, {}, {1, 0}}, 0, Why::card_was_shared}});
  expect_table(Question::base, R"({"paired_tolerance": "1%"})",
               {{{"no base, and a coarser baseline", {{102}}, std::nullopt}, 3, Why::baseline_too_coarse}});
}

TEST(Decide, ATimeThatDependsOnTheHost) {
  expect_table(
      Question::baseline, R"({"benchmarks": [{"match": "*", "gate": "ratio"}]})",
      {{{"a little slower", {{110}}, std::nullopt}, 0},
       {{"surely a quarter slower", {{125}}, kSame}, 1},
       {{"a noisy host", {{90, 130}}, std::nullopt}, 0},
       {{"a noisy and slower host", {{130, 200}}, Side{{200, 130}}}, 0, Why::beside_the_baselines_commit},
       {{"the same at night", {{130, 200}}, Side{{200, 130}}, {}, {}, true}, 3, Why::slowdown_could_hide},
       {{"twice as slow in some processes", {{100, 100, 200}}, kSame}, 3},
       {{"twice as slow", {{200}}, kSame}, 1, Why::beside_the_baselines_commit},
       {{"a slower host", {{200}}, Side{{200}}}, 0, Why::beside_the_baselines_commit},
       {{"other launches on a faster host", {.grid = "64"}, Side{{50}}}, 1},
       {{"a little slower at night", {{110}}, kSame, {}, {}, true}, 1},
       {{"unchanged at night", kSame, kSame, {}, {}, true}, 0, Why::beside_the_baselines_commit},
       {{"slower code on a far faster host", {{60}}, Side{{30}}}, 1},
       {{"twice as slow, and no commit", {{200}}, std::nullopt}, 3, Why::could_not_be_paired},
       {{"a faster host, and no commit", {{60}}, std::nullopt}, 0}});
}

TEST(Decide, ATimeAfterANewDriver) {
  expect_table(Question::baseline, "{}",
               {{{"nothing moved", kSame, std::nullopt, kOtherDriver}, 0},
                {{"the driver", {{110}}, Side{{110}}, kOtherDriver}, 3, Why::environments_share},
                {{"the code", {{110}}, kSame, kOtherDriver}, 1, Why::shares},
                {{"both", {{120}}, Side{{110}}, kOtherDriver}, 1, Why::shares},
                {{"no commit", {{110}}, std::nullopt, kOtherDriver}, 3, Why::software_changed_too}});
}

TEST(Decide, ATimeOnAnotherCard) {
  expect_table(
      Question::baseline, "{}",
      {{{"the card", {{104}}, Side{{104}}, kOtherCard}, 0},
       {{"the code", {{104}}, kSame, kOtherCard}, 1},
       {{"more than cards differ by", {{110}}, Side{{110}}, kOtherCard}, 1},
       {{"no commit, the same kernels", {{104}}, std::nullopt, kOtherCard}, 0, Why::other_card_same_kernels},
       {{"no commit, other kernels", {.a = {104}, .grid = "64"}, std::nullopt, kOtherCard}, 1},
       {{"no commit, no kernels", {.a = {104}, .grid = ""}, std::nullopt, kOtherCard}, 3}});
}

TEST(Decide, ARatioRule) {
  const std::string policy = R"({"benchmarks": [{"match": "*", "gate": "budgets"}],
      "rules": [{"name": "r", "benchmark": "a", "against": "b", "at_least": 1.9, "gpus": ["*"]}]})";
  expect_table(Question::base, policy,
               {{{"it holds", kSame, kSame}, 0},
                {{"broken", {{120}}, kSame}, 1},
                {{"inside on average, but not surely", {{95, 113}}, kSame}, 3, Why::ratio_undecided},
                {{"undecided on both sides", {{95, 117}}, Side{{117, 95}}}, 3},
                {{"broken in the base too", {{120}}, Side{{120}}}, 0, Why::base_is_no_better},
                {{"worse than a broken base", {{140}}, Side{{120}}}, 1}});
  expect_table(
      Question::baseline, policy,
      {{{"broken by the driver", {{120}}, Side{{120}}, kOtherDriver}, 3, Why::environments_share},
       {{"broken by the code", {{120}}, kSame, kOtherDriver}, 1, Why::baselines_commit_does_better}});
}

TEST(Decide, ALimitOnACounter) {
  expect_table(
      Question::base, R"({"budgets": [{"match": "a", "counter": "stalls", "at_most": 3}]})",
      {{{"never beyond it", {.counts = {3, 3, 3, 2}}, kSame}, 0},
       {{"beyond it", {.counts = {4}}, kSame}, 1},
       {{"on either side of it", {.counts = {2.43, 4.23}}, kSame}, 3, Why::counter_undecided},
       {{"inside on average, but not surely", {.counts = {2.4, 3.4}}, kSame}, 3},
       {{"far beyond it in one process of ten", {.counts = {2, 2, 2, 2, 2, 2, 2, 2, 2, 500}}, kSame}, 3},
       {{"noisily worse than a broken base", {.counts = {950, 1130}}, Side{.counts = {1000}}}, 3},
       {{"as the base", {.counts = {4.5}}, Side{.counts = {4.5}}}, 0, Why::base_is_no_better}});
}

TEST(Decide, ALimitThatTheBaselineBrokeAlreadyIsNotTheNewDriversFault) {
  expect_table(Question::baseline, R"({"budgets": [{"match": "a", "counter": "stalls", "at_most": 1}]})",
               {{{"tightened", kSame, kSame, kOtherDriver}, 1}});
}

TEST(Decide, ACountThatVaries) {
  const auto no_worse = [](const std::string& counter) {
    return R"({"budgets": [{"match": "a", "better": "lower", "counter": ")" + counter + R"("}]})";
  };
  const Side large{.counts = {22'312'148}};
  for (const char* counter : {"peak_device_bytes", "own_bytes"}) {
    expect_table(Question::base, no_worse(counter),
                 {{{"by 8 bytes", {.counts = {22'312'156, 22'312'156, 22'312'148}}, large}, 0},
                  {{"by 8 bytes, and a tenth more", {.counts = {24'500'008, 24'500'000}}, large}, 1},
                  {{"always a kilobyte more", {.counts = {22'313'148}}, large}, 1}});
  }
  expect_table(Question::base, no_worse("peak_device_bytes"),
               {{{"always 8 bytes more", {.counts = {22'312'156}}, large}, 0}});
  expect_table(Question::base, no_worse("launches"),
               {{{"one more", {.counts = {1001}}, Side{.counts = {1000}}}, 1},
                {{"one more, where it varies", {.counts = {1001, 1002}}, Side{.counts = {1000, 1001}}}, 1},
                {{"no more, where it varies", {.counts = {1000, 1001}}, Side{.counts = {1001, 1000}}}, 0}});
}

TEST(Decide, ALimitThatTheChangeSetsBindsEvenIfTheBaseIsBeyondIt) {
  const Policy policy = policy_of(R"({"budgets": [{"match": "a", "counter": "stalls", "at_most": 1}]})");
  for (const double count : {2.0, 2.5}) {
    Evidence evidence =
        evidence_of(Question::base, {"", {.counts = {count}}, Side{.counts = {count}}}, policy);
    evidence.baseline.reset();
    evidence.edits = {{.policy = policy}, {.policy = policy}};
    EXPECT_EQ(decide(evidence, policy).effect(), Effect::pass);
    evidence.edits->before = {};
    EXPECT_EQ(decide(evidence, policy).effect(), Effect::fail);
  }
}

TEST(Decide, SaysWhatItRulesOut) {
  const Verdict verdict = decide(evidence_of(Question::base, {"", {{99, 103}}, kSame}, {}), {});
  EXPECT_THAT(text_of(verdict),
              AllOf(HasSubstr("+1.0%  (-1.2 to +3.2)  ok"),
                    HasSubstr("rules out a slowdown of more than 1% in 1 benchmark, of more than 5% in 1.")));
}

}  // namespace
