// The sampler and the judge together, on a seeded simulation of a card.
#include <cmath>

#include "baselines/update.hpp"
#include "gate/support.hpp"
#include "judge/combine.hpp"
#include "measure/trials.hpp"

namespace {

using namespace kg::gate;
using namespace support;

struct Noisiness {
  double noise = 0;
  double hump_chance = 0;  // of a process that is 8% slower
};

// Every tenth of its benchmarks can be slowed.
class SimulatedSource : public Source {
 public:
  SimulatedSource(unsigned seed, const Noisiness& card, double slowdown = 0)
      : random_(seed), card_(card), slowdown_(slowdown) {}

  kg::gate::Run measure(const Subset& subset) override {
    ++processes;
    kg::gate::Run run{.environment = kH100};
    for (int i = 0; i < 20; ++i) {
      const std::string name = std::to_string(i);
      if (!subset.empty() && !subset.contains(name)) continue;
      const double time = 500 * (i % 10 == 0 ? 1 + slowdown_ : 1) * std::exp(card_.noise * normal_(random_)) *
                          (std::bernoulli_distribution{card_.hump_chance}(random_) ? 1.08 : 1);
      run.benchmarks[name] = {.runs_us = {time}, .identity = {.full_name = name}};
    }
    return run;
  }

  int processes = 0;

 private:
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  Noisiness card_;
  double slowdown_;
};

const Policy kPolicy;

// As `update` takes them.
std::optional<Baseline> baseline_on(const Noisiness& card, unsigned seed) {
  SimulatedSource source{seed, card};
  std::vector<kg::gate::Run> runs;
  const auto is_sharp_enough = [](const auto& item) { return is_sharp(item.second, {}); };
  do {
    for (int i = 0; i < 5; ++i) runs.push_back(source.measure({}));
  } while (runs.size() < 60 && !std::ranges::all_of(combine(runs), is_sharp_enough));
  return record(runs, std::nullopt, "", "");
}

Verdict stored(SimulatedSource& source, const std::optional<Baseline>& baseline,
               const Surroundings& surroundings = {}) {
  StoredTrial trial{source, {}, baseline, kPolicy, "h100"};
  return settle(trial, {}, surroundings);
}

Verdict paired(const Noisiness& card, double slowdown, unsigned seed) {
  SimulatedSource base{seed, card};
  SimulatedSource changed{seed + 1000, card, slowdown};
  ProcessPairs pairs{base, changed, seed};
  PairedTrial trial{pairs, {}, kPolicy, "h100"};
  return settle(trial, {});
}

long slower_in(const Verdict& verdict) {
  return std::ranges::count(verdict.benchmarks, Status::slower, &Row::status);
}

TEST(Simulation, AQuietCardIsJudgedInOneProcessAndASlowdownIsConfirmed) {
  for (const double slowdown : {0.0, 0.05}) {
    SimulatedSource source{2, {0.002}, slowdown};
    EXPECT_THAT(text_of(stored(source, baseline_on({0.002}, 1))),
                HasSubstr(slowdown == 0 ? "(20 ok)" : "(2 slower, 18 ok)"));
    EXPECT_EQ(source.processes, slowdown == 0 ? 1 : 10);
  }
}

TEST(Simulation, NoiseCostsSightAndNotTheVerdict) {
  for (const Noisiness& card : {Noisiness{0.03}, Noisiness{0.01, 0.25}, Noisiness{0.001, 0.25}}) {
    long caught = 0;
    for (unsigned seed = 1; seed <= 10; ++seed) {
      const std::optional<Baseline> baseline = baseline_on(card, seed);
      SimulatedSource unchanged{seed + 100, card};
      SimulatedSource slowed{seed + 200, card, 0.10};
      EXPECT_EQ(stored(unchanged, baseline).effect(), Effect::pass) << seed;
      EXPECT_EQ(paired(card, 0, seed).effect(), Effect::pass) << seed;
      caught += slower_in(stored(slowed, baseline)) + slower_in(paired(card, 0.05, seed));
    }
    EXPECT_GE(caught, 37);
  }
}

TEST(Simulation, TheSummarySaysHowWellItSaw) {
  EXPECT_THAT(text_of(paired({0.002}, 0, 1)),
              HasSubstr("Sight: 0 benchmarks to 1%, 20 to 2.5%, 0 to 5%, 0 worse, 0 not at all"));
  // A benchmark whose first pairs read far faster is rightly cleared to less.
  EXPECT_THAT(text_of(paired({0.10}, 0, 2)),
              AllOf(HasSubstr("PASS"), testing::ContainsRegex("(1[89]|20) worse")));
  EXPECT_THAT(text_of(paired({0.40}, 0, 1)), AllOf(HasSubstr("NO VERDICT"), HasSubstr("could hide")));
}

TEST(Simulation, ASlowProgramStopsAtItsBudgetOfTime) {
  SimulatedSource source{2, {0.03}};
  const Verdict verdict = stored(source, baseline_on({0.03}, 1),
                                 {.seconds = [&] { return 10.0 * source.processes; }, .budget_seconds = 120});
  EXPECT_LE(source.processes, 12);
  EXPECT_EQ(verdict.effect(), Effect::pass);
}

// Gives the times of `a` in turn, and then the last of them again. `steady` always takes 50.
class ScriptedSource : public Source {
 public:
  explicit ScriptedSource(std::vector<double> times) : times_(std::move(times)) {}

  kg::gate::Run measure(const Subset& /*subset*/) override {
    const double time = times_.at(std::min(processes++, times_.size() - 1));
    return {.environment = kH100,
            .benchmarks = {{"a", {.runs_us = {time}, .identity = {.full_name = "a"}}},
                           {"steady", {.runs_us = {50}, .identity = {.full_name = "steady"}}}}};
  }

  std::size_t processes = 0;

 private:
  std::vector<double> times_;
};

// Each pair takes a second.
Verdict against_a_steady_base(ScriptedSource& changed, double budget_seconds,
                              const Policy& policy = kPolicy) {
  ScriptedSource base{{100}};
  ProcessPairs pairs{base, changed, 1};
  PairedTrial trial{pairs, {}, policy, "h100"};
  return settle(
      trial, {.today = "2030-01-15", .gpu = "h100"},
      {.seconds = [&] { return static_cast<double>(changed.processes); }, .budget_seconds = budget_seconds});
}

TEST(Simulation, ASpentBudgetBlamesNothingBeforeTenRuns) {
  ScriptedSource unlucky{{105, 105, 105, 105, 95, 100, 95, 100}};
  EXPECT_EQ(against_a_steady_base(unlucky, 0).effect(), Effect::pass);
  ScriptedSource slower{{105}};
  EXPECT_EQ(against_a_steady_base(slower, 0).effect(), Effect::fail);
  EXPECT_EQ(slower.processes, 10U);
}

TEST(Simulation, AFarSlowerProcessIsLeftOutOnlyOnceItIsKnownToBeRare) {
  ScriptedSource often{{100, 100, 150, 100, 100, 150, 150, 100, 150}};
  EXPECT_EQ(against_a_steady_base(often, 120).effect(), Effect::fail);
  ScriptedSource once{{100, 100, 150, 100}};
  EXPECT_THAT(text_of(against_a_steady_base(once, 120)),
              AllOf(HasSubstr("PASS"), HasSubstr("1 far slower run was left out of 10")));
}

TEST(Simulation, ABenchmarkThatIsUndecidedJustAsTheBudgetEndsGetsOvertime) {
  ScriptedSource changed{{100, 104, 97, 106, 103, 128, 100}};
  EXPECT_THAT(text_of(against_a_steady_base(changed, 6)), HasSubstr("PASS"));
  EXPECT_GT(changed.processes, 6U);
}

TEST(Simulation, ASuspectThatIsUndecidedAfterItsTenRunsGetsOvertime) {
  ScriptedSource changed{{105, 105, 105, 105, 105, 140, 80, 135, 125, 90, 100}};
  EXPECT_THAT(text_of(against_a_steady_base(changed, 5)), HasSubstr("PASS"));
  EXPECT_GT(changed.processes, 10U);
}

TEST(Simulation, ALikelySlowdownGetsOvertimeAndLesserDoubtDoesNot) {
  ScriptedSource slower{{106, 114, 106, 114, 110}};
  EXPECT_EQ(against_a_steady_base(slower, 5).effect(), Effect::fail);
  ScriptedSource noisy{{99, 107, 99, 107, 103, 100}};
  EXPECT_THAT(text_of(against_a_steady_base(noisy, 5)),
              AllOf(HasSubstr("PASS"), HasSubstr("within this runner's noise of ±12.6%")));
  EXPECT_EQ(noisy.processes, 5U);
}

TEST(Simulation, AWaivedSlowdownGetsNoOvertime) {
  const Policy policy =
      policy_of(R"({"waivers": [{"match": "a", "reason": "known", "expires": "2030-02-01"}]})");
  ScriptedSource slower{{106, 114, 106, 114, 110}};
  EXPECT_EQ(against_a_steady_base(slower, 5, policy).effect(), Effect::pass);
  EXPECT_EQ(slower.processes, 5U);
}

TEST(Simulation, ARuleGetsOvertimeOnlyIfItWouldEndUndecided) {
  const Policy policy = policy_of(R"({"benchmarks": [{"match": "a", "paired_tolerance": "90%"}],
      "rules": [{"name": "r", "benchmark": "a", "against": "steady", "at_least": 0.5, "gpus": ["*"]}]})");
  ScriptedSource far_off{{100, 150, 100, 150, 130, 80}};
  EXPECT_THAT(text_of(against_a_steady_base(far_off, 5, policy)), HasSubstr("PASS"));
  EXPECT_GT(far_off.processes, 5U);
  ScriptedSource near{{98, 106, 98, 106, 101, 80}};
  EXPECT_THAT(text_of(against_a_steady_base(near, 5, policy)), HasSubstr("PASS"));
  EXPECT_EQ(near.processes, 5U);
}

TEST(Simulation, OvertimeEndsAtFourTimesTheBudget) {
  std::vector<double> times;
  for (int i = 0; i < 20; ++i) times.insert(times.end(), {50, 200});
  ScriptedSource changed{times};
  EXPECT_EQ(against_a_steady_base(changed, 6).effect(), Effect::undecided);
  EXPECT_EQ(changed.processes, 24U);
}

}  // namespace
