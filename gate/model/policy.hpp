// Tolerances, ratio rules, budgets and waivers: the part of baselines/ that people write. See docs/policy.md.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/coverage.hpp"

namespace kg::gate {

// Whether an entry of "gpus" means the GPU with this folder under baselines/, as "b200" does "nvidia-b200".
bool is_name_of_gpu(const std::string& pattern, const std::string& gpu);

// Which benchmarks and GPUs an item of the policy covers.
struct Scope {
  std::string match = "*";
  std::vector<std::string> gpus{"*"};
  std::string place;  // file:line

  [[nodiscard]] bool covers(const std::string& name, const std::string& gpu) const;
};

// Holds a count or a counter to a limit, or without one to its reference.
struct CounterBudget {
  Scope scope;
  std::string counter;
  bool lower_is_better = true;
  std::optional<double> limit;
  std::optional<double> tolerance;  // of a change from the reference

  // What its row is called, and what a waiver matches.
  [[nodiscard]] std::string name_for(const std::string& benchmark) const {
    return benchmark + ": " + counter;
  }
  [[nodiscard]] bool replaces(const CounterBudget& other) const {
    return counter == other.counter && lower_is_better == other.lower_is_better &&
           limit.has_value() == other.limit.has_value();
  }
};

// What applies to one benchmark on one GPU.
struct Limits {
  double tolerance = 0.025;
  std::optional<double> paired_tolerance;  // without it, the tolerance
  double must_see = 0.15;                  // if a slowdown this large could hide, there is no verdict
  std::optional<double> floor_us;          // without it, the rule's default
  double drift_limit = 0.10;
  bool gate_time = true;   // false: the stored time is only reported
  bool gate_pairs = true;  // false: so is its time beside a base
  bool may_skip = false;
  std::vector<CounterBudget> budgets;

  [[nodiscard]] double tolerance_in_pairs() const { return paired_tolerance.value_or(tolerance); }
};

struct Override {
  Scope scope;
  std::optional<double> tolerance;
  std::optional<double> paired_tolerance;
  std::optional<double> must_see;
  std::optional<double> floor_us;
  std::optional<double> drift_limit;
  std::optional<bool> gate_time;
  std::optional<bool> gate_pairs;
  std::optional<bool> may_skip;
  std::string skip_message;  // a pattern: an error with such a message is a declared skip
};

// speed(benchmark) / speed(against) >= at_least.
struct RatioRule {
  std::string name;
  std::string benchmark;
  std::string against;
  double at_least = 0;
  std::string by = "time";        // or the counter that is the speed
  std::vector<std::string> gpus;  // where it binds
  std::string place;

  [[nodiscard]] bool binds_on(const std::string& gpu) const;
};

struct Waiver {
  Scope scope;
  std::string reason;
  std::string expires;  // the last day on which it holds
};

// What must have run a kernel that a change touches.
struct CoverageDemand {
  Scope scope;  // of kernels, without their templates' arguments
  Coverage needs;
};

// Why a pull request loosens the policy or removes a baseline.
struct GivenReason {
  Scope scope;
  std::string text;
};

struct Policy {
  std::vector<Override> overrides;  // later ones win
  std::vector<RatioRule> rules;
  std::vector<CounterBudget> budgets;    // later ones replace their like
  std::vector<CoverageDemand> coverage;  // later ones win
  std::vector<Waiver> waivers;
  std::vector<GivenReason> reasons;

  [[nodiscard]] Limits limits(const std::string& name, const std::string& gpu) const;
  [[nodiscard]] Coverage coverage_needed(const std::string& kernel, const std::string& gpu) const;
  [[nodiscard]] bool declares_skip(const std::string& name, const std::string& gpu,
                                   const std::string& message) const;
  // Of those that cover a benchmark or rule, the one that expires last. It may have expired.
  [[nodiscard]] const Waiver* waiver(const std::string& name, const std::string& gpu) const;
  // "file:line: ..." for each pattern and each rule's operand that matches none of the benchmarks' names.
  // Given a GPU, it passes over what does not bind there.
  [[nodiscard]] std::vector<std::string> unmatched(const std::set<std::string>& names,
                                                   const std::string& gpu = "") const;
};

}  // namespace kg::gate
