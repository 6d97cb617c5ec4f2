// One sample beside one reference: the status and the figures of each benchmark, ratio rule and budget.
// What they do to the verdict is for `decide` to say.
#pragma once

#include "judge/evidence.hpp"
#include "stats/sequential.hpp"

namespace kg::gate {

// How a sample is to be assessed.
struct Terms {
  const Policy& policy;
  Conditions conditions;
  Design design;
  Reference reference = Reference::baseline;
};

template <class AnyRow>
struct Assessed : AnyRow {
  Need need = Need::none;
  // Set where the other build is beyond a limit too: whether this one is worse still.
  std::optional<TestResult> change_from_broken_base;
};

class Assessment {
 public:
  // `baseline` is the reference unless the terms name a build. It and the sample must outlive this.
  Assessment(const Sample& sample, const std::optional<Baseline>& baseline, Terms terms);

  [[nodiscard]] const Sample& sample() const { return sample_; }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] bool is_paired() const { return terms_.reference != Reference::baseline; }
  // Null if there is no baseline.
  [[nodiscard]] const Baseline* reference() const { return is_paired() ? &partners_ : baseline_; }
  // Null if the reference lacks that benchmark.
  [[nodiscard]] const Entry* entry(const std::string& name) const;
  [[nodiscard]] const Measurements& measured() const { return measured_; }
  [[nodiscard]] const Environment& environment() const { return environment_; }
  // Set if the baseline may be from other hardware, so that no time can be compared with it.
  [[nodiscard]] const std::optional<Reason>& other_hardware() const { return other_hardware_; }
  // The keys of the driver, the toolkit and the libraries that are not those of that benchmark's reference.
  [[nodiscard]] std::vector<std::string> new_software(const std::string& name) const;
  [[nodiscard]] Limits limits(const std::string& name) const;

  std::map<std::string, Assessed<Row>> benchmarks;
  std::vector<Assessed<RuleRow>> rules;
  std::vector<Assessed<BudgetRow>> budgets;

  // The row of the same rule or budget, from another assessment. Null if this one has none.
  [[nodiscard]] const Assessed<RuleRow>* find(const RuleRow& row) const;
  [[nodiscard]] const Assessed<BudgetRow>* find(const BudgetRow& row) const;

 private:
  void check_hardware();
  [[nodiscard]] Assessed<Row> assess_benchmark(const std::string& name, const Measured& now) const;
  void add_missing();

  const Sample& sample_;
  const Baseline* baseline_;
  Terms terms_;
  Measurements measured_;
  Baseline partners_;
  Environment environment_;
  std::optional<Reason> other_hardware_;
};

// Marks a time that the policy only reports. Such a row always passes.
Effect only_reported(Row& row);

// One number of a benchmark in a run, or nothing if that run lacks it.
using Reading = std::function<std::optional<double>(const Run&)>;
Reading log_time_of(const std::string& name);
std::vector<double> readings(const std::vector<Run>& runs, const Reading& read);
// The change's reading minus its partner's, for each pair that has both.
std::vector<double> paired_differences(const Sample& sample, const Reading& read);

}  // namespace kg::gate
