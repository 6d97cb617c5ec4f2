// The sampler and the judge together, on a seeded simulation of a card.
#include <cmath>

#include "gate/support.hpp"
#include "measure/sampler.hpp"

namespace {

using namespace kg::gate;
using namespace support;

// Every tenth of its benchmarks can be slowed.
class SimulatedSource : public Source {
 public:
  SimulatedSource(unsigned seed, double noise, double slowdown = 0)
      : random_(seed), noise_(noise), slowdown_(slowdown) {}

  kg::gate::Run measure(const Subset& subset) override {
    ++processes;
    kg::gate::Run run{.environment = kH100};
    for (int i = 0; i < 20; ++i) {
      const std::string name = std::to_string(i);
      if (!subset.empty() && !subset.contains(name)) continue;
      const double time = 500 * (i % 10 == 0 ? 1 + slowdown_ : 1) * std::exp(noise_ * normal_(random_));
      run.benchmarks[name] = {.runs_us = {time}, .identity = {.full_name = name}};
    }
    return run;
  }

  int processes = 0;

 private:
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  double noise_;
  double slowdown_;
};

TEST(Simulation, AQuietCardIsJudgedInOneProcessAndASlowdownIsConfirmed) {
  const Policy policy;
  SimulatedSource before{1, 0.002};
  const std::optional baseline = record(
      {before.measure({}), before.measure({}), before.measure({}), before.measure({}), before.measure({})},
      std::nullopt, "", "");
  for (const double slowdown : {0.0, 0.05}) {
    SimulatedSource source{2, 0.002, slowdown};
    StoredTrial trial{source, {}, baseline, policy, "h100"};
    EXPECT_THAT(text_of(settle(trial, {})), HasSubstr(slowdown == 0 ? "(20 ok)" : "(2 slower, 18 ok)"));
    EXPECT_EQ(source.processes, slowdown == 0 ? 1 : 5);
  }
}

TEST(Simulation, PairsFindASlowdownWithoutABaseline) {
  const Policy policy;
  SimulatedSource base{1, 0.005};
  SimulatedSource changed{2, 0.005, 0.05};
  PairedTrial trial{{base, {}}, {changed, {}}, policy, "h100", 3};
  EXPECT_THAT(text_of(settle(trial, {})), HasSubstr("(2 slower, 18 ok)"));
}

}  // namespace
