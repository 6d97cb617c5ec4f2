// What `next` asks for, on scripted programs.
#include "gate/simulation/sources_runner.hpp"
#include "gate/support.hpp"

namespace {

using namespace kg::gate;
using namespace support;

// Gives the times of `a` in turn, and then the last of them again. `steady` always takes 50.
class ScriptedSource : public Source {
 public:
  explicit ScriptedSource(std::vector<double> times) : times_(std::move(times)) {}

  kg::gate::Run measure(const Subset& subset) override {
    const double time = times_.at(std::min(processes++, times_.size() - 1));
    kg::gate::Run run = run_of({{"a", time}, {"steady", 50}});
    std::erase_if(run.benchmarks,
                  [&](const auto& item) { return !subset.empty() && !subset.contains(item.first); });
    return run;
  }

  std::size_t processes = 0;

 private:
  std::vector<double> times_;
};

struct Gathered {
  Effect effect;
  std::size_t processes;
  bool operator==(const Gathered&) const = default;
  friend void PrintTo(const Gathered& gathered, std::ostream* out) {  // NOLINT(readability-identifier-naming)
    *out << name_of(gathered.effect) << " after " << gathered.processes;
  }
};

// The other build and the baseline take 100. Each run takes a second.
Gathered gathered(Question question, const std::vector<double>& times, double time_limit_s = 120,
                  const std::string& policy = "{}") {
  ScriptedSource other{{100}};
  ScriptedSource own{times};
  simulation::SourcesRunner runner{own, &other};
  runner.seconds_per_run = 1;
  Evidence evidence{question,
                    {.today = "2030-01-15", .time_limit_s = time_limit_s},
                    baseline_of({{"a", 100}, {"steady", 50}})};
  gather(evidence, policy_of(policy), runner);
  return {decide(evidence, policy_of(policy)).effect(), own.processes};
}

std::vector<double> in_turn(const std::vector<double>& times) {
  std::vector<double> all;
  while (all.size() < 200) all.insert(all.end(), times.begin(), times.end());
  return all;
}

TEST(Gather, TakesFourRunsToPassTenToFailAndFiveForTheObvious) {
  for (const Question question : {Question::baseline, Question::base}) {
    EXPECT_EQ(gathered(question, {100}), (Gathered{Effect::pass, 4}));
    EXPECT_EQ(gathered(question, {105}), (Gathered{Effect::fail, 10}));
    EXPECT_EQ(gathered(question, {150}), (Gathered{Effect::fail, 5}));
  }
}

TEST(Gather, PassesASlowdownInHalfOfTheProcessesOnlyIfTheFirstFourLackIt) {
  for (const Question question : {Question::baseline, Question::base}) {
    for (unsigned pattern = 0; pattern < 256; ++pattern) {
      std::vector<double> times = in_turn({100, 200});
      for (unsigned i = 0; i < 8; ++i) times[i] = (pattern >> i & 1U) != 0 ? 200 : 100;
      ASSERT_EQ(gathered(question, times, 5).effect == Effect::pass, pattern % 16 == 0) << pattern;
    }
  }
}

TEST(Gather, BlamesNothingBeforeTenRunsWhateverTheTimeLimit) {
  EXPECT_EQ(gathered(Question::base, {105, 105, 105, 105, 95, 100, 95, 100}, 0).effect, Effect::pass);
  EXPECT_EQ(gathered(Question::base, {105}, 0), (Gathered{Effect::fail, 10}));
}

TEST(Gather, ExtendsTheTimeLimitOnlyForAVerdict) {
  EXPECT_EQ(gathered(Question::base, in_turn({98, 104}), 6), (Gathered{Effect::pass, 6}));
  EXPECT_EQ(gathered(Question::base, in_turn({104, 112}), 10), (Gathered{Effect::fail, 14}));
  EXPECT_EQ(gathered(Question::base, in_turn({50, 200}), 6), (Gathered{Effect::undecided, 24}));
  EXPECT_EQ(gathered(Question::base, in_turn({50, 200}), 6,
                     R"({"waivers": [{"match": "a", "reason": "known", "expires": "2030-02-01"}]})"),
            (Gathered{Effect::pass, 6}));
}

TEST(Gather, MeasuresARatioUntilItIsClearOfItsLimit) {
  const std::string policy = R"({"benchmarks": [{"match": "a", "gate": "budgets"}],
      "rules": [{"name": "r", "benchmark": "a", "against": "steady", "at_least": 0.45, "gpus": ["*"]}]})";
  EXPECT_EQ(gathered(Question::baseline, {100}, 120, policy), (Gathered{Effect::pass, 4}));
  EXPECT_EQ(gathered(Question::baseline, in_turn({95, 115}), 120, policy), (Gathered{Effect::pass, 28}));
  EXPECT_EQ(gathered(Question::baseline, in_turn({100, 123}), 120, policy),
            (Gathered{Effect::undecided, 80}));
}

TEST(Gather, PairsAHostBoundTimeWithTheBaselinesCommitOnlyForCause) {
  const std::string policy = R"({"benchmarks": [{"match": "a", "gate": "ratio"}]})";
  EXPECT_EQ(gathered(Question::baseline, {110}, 120, policy), (Gathered{Effect::pass, 4}));
  EXPECT_EQ(gathered(Question::baseline, {200}, 120, policy), (Gathered{Effect::fail, 4 + 5}));
}

}  // namespace
