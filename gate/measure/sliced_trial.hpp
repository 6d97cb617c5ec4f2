// Pairs in slices, but a process at a time for each benchmark that is far steadier so.
//
// Two live processes cannot have the same addresses, and a short kernel's time can follow them by 10% and
// more. Processes that run one after the other do get the same.
#pragma once

#include <list>

#include "measure/pairing/slices.hpp"

namespace kg::gate {

class SlicedTrial : public Trial {
 public:
  SlicedTrial(const Pair<ProgramSource*>& sources, const Pair<Subset>& subsets, const Policy& policy,
              const Conditions& conditions, bool card_is_exclusive);

  [[nodiscard]] std::vector<std::size_t> looks() const override { return sliced_.looks(); }
  void measure(const std::set<std::string>& names) override;
  [[nodiscard]] Verdict judge(const Conditions& conditions) const override;
  [[nodiscard]] const std::vector<Run>& changed_runs() const { return sliced_.changed_runs(); }

 private:
  struct Alone {
    PairedTrial trial;
    std::set<std::string> names;  // that it judges
  };

  [[nodiscard]] std::set<std::string> scattered_beyond(double tolerances) const;
  void try_alone(const std::set<std::string>& names);

  const Policy& policy_;
  std::string gpu_;
  Tolerances tolerance_of_;
  SlicedPairs slices_;
  ProcessPairs one_at_a_time_;
  PairedTrial sliced_;
  std::list<Alone> alone_;
  std::set<std::string> tried_alone_;
  mutable std::set<std::string> in_open_rules_;  // as last judged
  std::size_t rounds_ = 0;
};

}  // namespace kg::gate
