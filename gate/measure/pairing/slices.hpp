// Two live processes that alternate short slices, so that heat and power act on both alike.
#pragma once

#include <list>

#include "measure/pairing/player.hpp"
#include "measure/pairing/process_pairs.hpp"

namespace kg::gate {

using Tolerances = std::function<double(const std::string& name)>;
// Of the changed side's time to the base's, by benchmark.
using Ratios = std::map<std::string, double>;
using RunStatuses = std::map<std::string, RunStatus>;

// Where slices cannot be had, it measures a process at a time, and `obstacle` says why.
class SlicedPairs : public PairSource {
 public:
  // `order` is that of the changed side's benchmarks. One with a wide tolerance needs fewer slices.
  SlicedPairs(ProgramSource& base, ProgramSource& changed, std::vector<std::string> order,
              Tolerances tolerance_of, unsigned seed);

  Pair<Run> measure(const Pair<Subset>& subsets) override;
  [[nodiscard]] const std::optional<Why>& obstacle() const { return obstacle_; }
  // The usual error of one pair's ratio, by its slices alone. Nothing if it is not measured in slices.
  [[nodiscard]] std::optional<double> error_inside_a_pair(const std::string& name) const;
  // Ends the processes that were started ahead.
  void dismiss() { waiting_.clear(); }

 private:
  struct Players {
    Players(SlicedPairs& pairs, Pair<Subset> wanted, bool is_led_by_base);

    Pair<Subset> subsets;
    bool base_leads;
    Player first;
    Player second;
  };

  Player start(const Pair<Subset>& subsets, bool is_base);
  void start_players(const Pair<Subset>& subsets, std::size_t count);
  Pair<Run> measure_in_slices(const Pair<Subset>& subsets);
  // Whether only those lacked room that are known to end the same way alone.
  [[nodiscard]] bool had_room(const Pair<Run>& runs) const;
  // One process of each side. Adds the ratios of the benchmarks that meet.
  Pair<Run> run_pair(const Pair<Subset>& subsets, Ratios& ratios);

  ProgramSource& base_;
  ProgramSource& changed_;
  Tolerances tolerance_of_;
  ProcessPairs one_at_a_time_;
  std::mt19937 coin_;
  std::vector<std::string> order_;
  std::map<std::string, std::vector<double>> errors_;
  Pair<RunStatuses> too_large_;  // for the card, even in a process alone
  std::optional<Why> obstacle_;
  std::list<Players> waiting_;
  std::size_t most_at_once_ = 1;  // pairs that are started together
  std::size_t started_ = 0;
  bool base_leads_ = false;
};

}  // namespace kg::gate
