#include "gate/simulation/simulator.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "baselines/record.hpp"
#include "baselines/strictness.hpp"
#include "gate/simulation/sources_runner.hpp"
#include "judge/combine.hpp"
#include "judge/decide.hpp"
#include "model/statistics.hpp"

namespace simulation {
namespace {

using namespace kg::gate;

constexpr const char* kFirst = "0";

// The card during one gate. Both sides of a pair share it.
class Machine {
 public:
  Machine(const Card& card, unsigned seed, unsigned repeat = 0)
      : card_(card), random_(seed), clock_(card.drift * uniform()) {
    std::seed_seq seeds{seed, repeat};
    random_.seed(seeds);
  }

  void start_process() {
    clock_ = std::clamp(clock_ + card_.drift * uniform() / 10, -card_.drift, card_.drift);
  }
  bool happens(double chance) { return std::bernoulli_distribution{chance}(random_); }

  Measured time(const std::string& name, double factor, double slow_call) {
    double time =
        (card_.tick_us > 0 ? 2 : 500) * factor * std::exp(card_.noise * normal_(random_)) / (1 + clock_);
    if (card_.slow_share > 0 && happens(card_.slow_share)) time *= 1.08;
    if (card_.tick_us > 0) time = card_.tick_us * std::round(time / card_.tick_us);
    // A long kernel has only ten calls in a process.
    const int slow_calls = slow_call > 1 ? std::binomial_distribution{10, 0.1}(random_) : 0;
    Measured measured{.runs_us = {time}, .identity = {.full_name = name}};
    if (name == kFirst) measured.counters[kTailCounter] = 1 + (slow_call - 1) * slow_calls / 10;
    if (card_.drift > 0) measured.counters["sm_clock_mhz"] = std::round(1500 * (1 + clock_));
    return measured;
  }

 private:
  double uniform() { return std::uniform_real_distribution{-1.0, 1.0}(random_); }

  Card card_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  double clock_;  // its distance from the usual one, as a fraction
};

class Program : public Source {
 public:
  Program(Machine& machine, int benchmarks, const Change& change = {})
      : machine_(machine), benchmarks_(benchmarks), change_(change) {}

  Run measure(const Subset& subset) override {
    machine_.start_process();
    Run run{.environment = {{"gpu_name", "Tesla T4"}}};
    for (int i = 0; i < benchmarks_; ++i) {
      const std::string name = std::to_string(i);
      if (!subset.empty() && !subset.contains(name)) continue;
      const Change change = i == 0 && machine_.happens(change_.share) ? change_ : Change{};
      run.benchmarks[name] = machine_.time(name, 1 + change.slowdown, change.slow_call);
    }
    return run;
  }

 private:
  Machine& machine_;
  int benchmarks_;
  Change change_;
};

Baseline record_baseline(const Setup& setup, unsigned seed) {
  Machine machine{setup.card, seed};
  Program program{machine, setup.benchmarks};
  std::vector<Run> runs;
  const auto is_enough = [](const auto& item) { return has_enough_runs(item.second, {}); };
  while (runs.empty() || (runs.size() < 60 && !std::ranges::all_of(combine(runs), is_enough))) {
    for (int i = 0; i < 5; ++i) runs.push_back(program.measure({}));
  }
  return record(runs, std::nullopt, "", "");
}

const Row& first_row(const Verdict& verdict) {
  return *std::ranges::find(verdict.benchmarks, kFirst, &Row::name);
}

// Gates with one seed share their baseline and their clock. Those of another `repeat` have other noise.
Verdict run_gate(const Setup& setup, const Change& change, unsigned seed, unsigned repeat = 0) {
  Machine machine{setup.card, 2 * seed, repeat};
  Program base{machine, setup.benchmarks};
  Program changed{machine, setup.benchmarks, change};
  Evidence evidence{.question = Question::build};
  if (setup.against == Against::baseline) evidence = {.baseline = record_baseline(setup, 2 * seed + 1)};
  // A baseline is on its own here: its commit cannot be paired with.
  SourcesRunner runner{changed, setup.against == Against::base ? &base : nullptr, seed};
  gather(evidence, {}, runner);
  return decide(evidence, {});
}

}  // namespace

Rates rates_of(const Setup& setup, const Change& change, unsigned gates) {
  Rates rates;
  for (unsigned seed = 0; seed < gates; ++seed) {
    const Verdict verdict = run_gate(setup, change, seed);
    const std::size_t runs = first_row(verdict).new_runs_us.size();
    rates.green += verdict.effect() == Effect::pass ? 1 : 0;
    rates.red += verdict.effect() == Effect::fail ? 1 : 0;
    rates.red_within_five += verdict.effect() == Effect::fail && runs <= 5 ? 1 : 0;
    rates.runs += static_cast<double>(runs);
  }
  for (double* sum : {&rates.green, &rates.red, &rates.red_within_five, &rates.runs}) *sum /= gates;
  return rates;
}

Power power_at_detectable(const Setup& setup, unsigned trials) {
  std::vector<double> sizes;
  double red = 0;
  for (unsigned seed = 0; seed < trials; ++seed) {
    sizes.push_back(first_row(run_gate(setup, {}, seed)).detectable);
    red += first_row(run_gate(setup, {sizes.back()}, seed, 1)).effect == Effect::fail ? 1 : 0;
  }
  return {median(sizes), red / trials};
}

}  // namespace simulation
