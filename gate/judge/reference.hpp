// What a time is judged against.
#pragma once

#include "judge/conditions.hpp"
#include "judge/decision.hpp"
#include "model/baseline.hpp"

namespace kg::gate {

class Reference {
 public:
  virtual ~Reference() = default;

  // Null if there is nothing to compare with.
  [[nodiscard]] virtual const Baseline* times() const = 0;
  // Fills the row of a benchmark that has a time on both sides.
  virtual void judge_time(Row& row, const Entry& entry, const Measured& measured, const Limits& limits,
                          const Environment& now, const Conditions& conditions) const = 0;
  // Takes the blame for a rule that does not hold from the change, where it may lie elsewhere.
  virtual void excuse(RuleRow& row, const RatioRule& rule, const std::vector<Run>& runs, const Limits& limits,
                      const Conditions& conditions) const = 0;
  // The same for a budget, which also lacks a verdict if the reference lacks its counter.
  virtual void excuse(BudgetRow& row, const Entry& entry, const Environment& now) const = 0;
  // Why a benchmark that only the reference has is missing.
  [[nodiscard]] virtual std::string absence(const Entry& entry) const = 0;
  // Adds the steps and notices that follow from the rows.
  virtual void advise(Verdict& verdict, const Conditions& conditions) const = 0;
};

// Times from another day, and perhaps from another card or driver.
class StoredReference : public Reference {
 public:
  explicit StoredReference(const std::optional<Baseline>& baseline)
      : baseline_(baseline ? &*baseline : nullptr) {}

  [[nodiscard]] const Baseline* times() const override { return baseline_; }
  void judge_time(Row& row, const Entry& entry, const Measured& measured, const Limits& limits,
                  const Environment& now, const Conditions& conditions) const override;
  void excuse(RuleRow& row, const RatioRule& rule, const std::vector<Run>& runs, const Limits& limits,
              const Conditions& conditions) const override;
  void excuse(BudgetRow& row, const Entry& entry, const Environment& now) const override;
  [[nodiscard]] std::string absence(const Entry& entry) const override;
  void advise(Verdict& verdict, const Conditions& conditions) const override;

 private:
  const Baseline* baseline_;
};

// Another build, whose i-th run was made beside the i-th of those that are judged, on one card.
class PairedReference : public Reference {
 public:
  explicit PairedReference(const std::vector<Run>& runs);

  [[nodiscard]] const Baseline* times() const override { return &times_; }
  void judge_time(Row& row, const Entry& entry, const Measured& measured, const Limits& limits,
                  const Environment& now, const Conditions& conditions) const override;
  void excuse(RuleRow& row, const RatioRule& rule, const std::vector<Run>& runs, const Limits& limits,
              const Conditions& conditions) const override;
  void excuse(BudgetRow& row, const Entry& entry, const Environment& now) const override;
  [[nodiscard]] std::string absence(const Entry& entry) const override;
  void advise(Verdict& verdict, const Conditions& conditions) const override;

 private:
  const std::vector<Run>& runs_;
  Baseline times_;
};

}  // namespace kg::gate
