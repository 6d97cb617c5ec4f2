// What the gate found. Every command produces one, and every report is made from one.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/coverage.hpp"
#include "model/explanation.hpp"
#include "model/run.hpp"

namespace kg::gate {

// What an item does to the verdict, from the most severe.
enum class Effect : std::uint8_t { invalid, fail, undecided, pass };

enum class Status : std::uint8_t { error, missing, slower, undecided, skipped, added, faster, ok };

enum class RuleStatus : std::uint8_t { missing, broken, undecided, skipped, reported, holds };

// What a benchmark is compared with. The last two are builds, which run in pairs with it.
enum class Reference : std::uint8_t { baseline, base, baselines_commit };

// How something that the gate expected ended, from the most telling.
enum class Outcome : std::uint8_t { failed, checked, skipped, unchanged, not_run };

const char* name_of(Status status);
const char* name_of(RuleStatus status);
const char* name_of(Outcome outcome);
// "pass", "fail" or "undecided".
const char* name_of(Effect effect);
int exit_code(Effect effect);
inline bool is_worse(Effect one, Effect other) {
  return one < other;
}
// Unless a waiver, the policy or the runner's state says otherwise.
Effect effect_of(Status status);

// What all parts of a verdict share.
struct Item {
  std::string name;
  Effect effect = Effect::pass;
  Reasons reasons;
  std::string gpu;
  std::string program;

  template <class... Facts>
  void add(Why why, const Facts&... facts) {
    reasons.emplace_back(why, facts...);
  }
  [[nodiscard]] bool has(Why why) const;
};

// Something that differs from the reference in a benchmark's work.
struct Cause {
  std::string kernel;  // "" for what is no kernel's, such as a wait
  std::string what;
  std::string before;
  std::string after;
  bool is_a_change = true;  // false if it says that something is the same, or is not known
};

struct AcceptedTime {
  std::string date;
  std::string driver;
  std::string reason;
  double time_us = 0;
};

struct Row : Item {
  Status status = Status::error;
  std::optional<double> baseline_us;
  std::optional<double> new_us;
  std::optional<double> ratio;
  std::optional<double>
      environment_ratio;  // the baseline's code today over the baseline, where that was measured
  double low = 1;         // the confidence interval of the ratio
  double high = 1;
  // These four are fractions of a time.
  double tolerance = 0;
  double margin = 0;      // the half-width of the interval, from noise alone
  double detectable = 0;  // a slowdown that would have failed nine times in ten
  double drift = 0;       // of the baseline from the best accepted time
  std::vector<double> baseline_runs_us;
  std::vector<double> new_runs_us;
  std::string source;
  Counters counters;
  std::vector<Cause> causes;
  std::optional<Explanation> explanation;  // of a slowdown that fails
  std::vector<AcceptedTime> history;
  bool gated = true;       // false if the policy only reports its stored time
  bool disturbed = false;  // undecided because of the runner's state
  bool waived = false;
  Reference reference = Reference::baseline;
};

struct RuleRow : Item {
  RuleStatus status = RuleStatus::missing;
  std::string benchmark;
  std::string against;
  std::optional<double> ratio;
  double margin = 0;  // the half-width of its confidence interval
  double at_least = 0;
  std::string place;
  bool binds = true;  // on this GPU

  [[nodiscard]] bool was_measured() const { return ratio.has_value(); }
  [[nodiscard]] bool is_beyond_its_limit() const { return ratio < at_least; }
  [[nodiscard]] static bool contention_can_move_it() { return true; }
};

struct BudgetRow : Item {
  RuleStatus status = RuleStatus::missing;  // missing: the reference lacks the counter
  std::string benchmark;
  std::string counter;
  bool lower_is_better = true;
  bool is_relative = false;  // its bound comes from the reference, and not from the policy
  std::optional<double> value;
  std::optional<double> bound;
  std::optional<double> reference;
  std::vector<Cause> causes;
  std::string place;
  Reference against = Reference::baseline;
  bool is_a_count = false;

  [[nodiscard]] bool is_same_budget(const BudgetRow& other) const {
    return name == other.name && is_relative == other.is_relative && lower_is_better == other.lower_is_better;
  }
  [[nodiscard]] bool was_measured() const { return value.has_value(); }
  [[nodiscard]] bool is_beyond_its_limit() const { return lower_is_better ? value > bound : value < bound; }
  [[nodiscard]] bool contention_can_move_it() const { return !is_a_count; }
};

struct TestRow : Item {
  bool skipped = false;
  bool is_the_sanitizers = false;  // it failed because the sanitizer found errors
  std::string place;               // file:line of what failed
};

// Its one reason is what was found. With Effect::pass it is a notice.
struct Finding : Item {
  bool for_reviewers = false;  // shown first, whatever its effect
};

// A check that could not be made. Its name is the test's, and its one reason says which check and why.
struct Unchecked : Item {};

// Its one reason says what to do about the items of this effect.
using Step = Item;

struct Setup {
  std::string gpu;
  std::string program;
  Environment measured;
  Environment baseline;
};

// A CTest test, or a benchmark program under its test's name.
struct Planned {
  std::string name;
  Outcome outcome = Outcome::not_run;
  std::string gpu;
};

struct Verdict {
  std::vector<Row> benchmarks;
  std::vector<RuleRow> rules;
  std::vector<BudgetRow> budgets;
  std::vector<TestRow> tests;
  std::vector<Finding> findings;
  std::vector<Unchecked> unchecked;
  std::vector<ChangedKernel> changed_kernels;  // until all parts of the run are there to judge their coverage
  std::vector<Step> steps;
  std::vector<Setup> setups;
  std::set<std::string> commits;  // of the sources that it is about
  std::map<std::string, std::string>
      runners;                // the label of the results, by the name that ci --gpu was given
  std::vector<Planned> plan;  // after a merge it may name a test twice; accounts() does not

  [[nodiscard]] Effect effect() const;
  [[nodiscard]] bool has(Status status, Effect effect) const;
  // Each name of the plan once. What one part did not run, another may have.
  [[nodiscard]] std::vector<Planned> accounts() const;
  [[nodiscard]] std::vector<Planned> with_outcome(Outcome outcome) const;
  [[nodiscard]] bool partial() const { return !with_outcome(Outcome::not_run).empty(); }
  // What a test ends as if this is its verdict.
  [[nodiscard]] Outcome outcome() const;
  // The first step for the most severe effect.
  [[nodiscard]] Reasons next_step() const;

  Finding& add_finding(Effect effect, const Reason& what, const std::optional<Reason>& step = std::nullopt);
  void add_unchecked(const std::string& test, const Reason& what) {
    unchecked.push_back({{.name = test, .reasons = {what}}});
  }
  // Only the first for each effect counts.
  void add_step(Effect effect, const Reason& step);
  // The first GPU that an item names, apart from `other_than`; "" if there is none.
  [[nodiscard]] std::string gpu(const std::string& other_than = "") const;
  void rename_gpu(const std::string& from, const std::string& to);
  // Gives the items that lack them a GPU and a program.
  void label(const std::string& gpu, const std::string& program);
  void merge(Verdict other);
};

// Stands in the plan for what a filter left out.
inline constexpr const char* kOutsideTheFilter = "the benchmarks outside the filter";

// Ends a command early with a verdict.
class Stop : public std::runtime_error {
 public:
  Stop(Effect effect, const std::string& cause, std::string remedy)
      : std::runtime_error(cause), effect_(effect), remedy_(std::move(remedy)) {}
  void add_to(Verdict& verdict) const {
    verdict.add_finding(effect_, {Why::quotation, what()}, Reason{Why::quotation, remedy_});
  }
  [[nodiscard]] Stop after(const std::string& opening) const {
    Stop stop{effect_, opening + what(), remedy_};
    stop.timed_out = timed_out;
    return stop;
  }

  bool timed_out = false;  // a program ran past its limit

 private:
  Effect effect_;
  std::string remedy_;
};

// The two sides of a comparison may not each be themselves. No other reference can make up for that.
class IsolationError : public Stop {
 public:
  IsolationError(const std::string& cause, std::string remedy)
      : Stop(Effect::undecided, cause, std::move(remedy)) {}
};

}  // namespace kg::gate
