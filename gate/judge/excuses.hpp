// What can let a slower benchmark or a broken limit pass: a waiver, a reason that the change itself gives, or
// a base that is no better.
#pragma once

#include "judge/added_reasons.hpp"
#include "judge/assessment.hpp"

namespace kg::gate {

bool is_waived(const std::string& name, const Terms& terms);

// Whether a limit passes if the other build is as far beyond it. One that the change sets binds as written.
bool may_be_inherited(const RuleRow& row, const Evidence& evidence, const Assessment& assessment);
bool may_be_inherited(const BudgetRow& row, const Evidence& evidence, const Assessment& assessment);

// A reason that `after` has and `before` lacks, or "". One that was there before explains an earlier change.
std::string added_policy_reason(const Policy& before, const Policy& after, const std::string& name,
                                const std::string& gpu);

// The reasons with which a change records a program's baselines anew, or removes something from them.
class AcceptedChanges {
 public:
  // The edits must outlive it.
  AcceptedChanges(const Edits& edits, const std::string& program, std::string gpu);

  // Each gives the reason that covers that failed row, or "".
  [[nodiscard]] std::string reason_for(const Row& row) const;
  [[nodiscard]] std::string reason_for(const BudgetRow& row) const;

 private:
  struct File {
    std::string gpu;
    const Baseline* old;  // null if the change adds the file
    const Baseline* now;
    AddedReasons reasons;
  };

  [[nodiscard]] bool records_as_much(const Row& row, const File& file, double accepted_us) const;

  BaselineFolder before_;  // under today's names
  const Policy& policy_;
  std::string gpu_;
  std::vector<File> files_;
};

}  // namespace kg::gate
