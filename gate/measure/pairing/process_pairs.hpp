// Pairs of processes, one after the other.
#pragma once

#include <random>

#include "measure/sources/source.hpp"

namespace kg::gate {

class ProcessPairs : public PairSource {
 public:
  ProcessPairs(Source& base, Source& changed, unsigned seed) : base_(base), changed_(changed), coin_(seed) {}

  Pair<Run> measure(const Pair<Subset>& subsets) override {
    // In random order, so that neither side always meets the warmer card.
    const bool base_first = coin_() % 2 == 0;
    Pair<Run> runs;
    if (!base_first) runs.changed = changed_.measure(subsets.changed);
    runs.base = on_the_base([&] { return base_.measure(subsets.base); });
    if (base_first) runs.changed = changed_.measure(subsets.changed);
    return runs;
  }

 private:
  Source& base_;
  Source& changed_;
  std::mt19937 coin_;
};

}  // namespace kg::gate
