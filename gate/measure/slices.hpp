// Two live processes that alternate short slices, so that heat and power act on both alike.
#pragma once

#include "measure/programs.hpp"
#include "measure/trials.hpp"

namespace kg::gate {

// Where slices cannot be had, it measures a process at a time, and `notice` says why.
class SlicedPairs : public PairSource {
 public:
  SlicedPairs(ProgramSource& base, ProgramSource& changed, bool card_is_exclusive, unsigned seed);

  Pair<Run> measure(const Pair<Subset>& subsets) override;
  [[nodiscard]] std::string notice() const;

 private:
  Pair<Run> measure_in_slices(const Pair<Subset>& subsets);

  ProgramSource& base_;
  ProgramSource& changed_;
  ProcessPairs one_at_a_time_;
  std::mt19937 coin_;
  std::vector<std::string> order_;  // of the changed side's benchmarks
  std::string obstacle_;
  bool is_first_pair_ = true;
};

}  // namespace kg::gate
