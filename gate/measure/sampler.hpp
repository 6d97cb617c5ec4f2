// Runs benchmarks by their names, and gives the runs the names and the skips that the judge expects.
#pragma once

#include "judge/evidence.hpp"
#include "judge/names.hpp"
#include "measure/sources/source.hpp"

namespace kg::gate {

class Sampler {
 public:
  // `subsets` are what each side runs if no names are given. The policy must outlive it.
  Sampler(Pair<Subset> subsets, const std::optional<Baseline>& baseline, const Policy& policy,
          std::string gpu)
      : subsets_(std::move(subsets)), names_(baseline), policy_(policy), gpu_(std::move(gpu)) {}

  // The sample's first run tells what a program's filter calls each of `names`.
  Run measure(Source& source, const std::set<std::string>& names, const Sample& sample);
  Pair<Run> measure(PairSource& source, const std::set<std::string>& names, const Sample& sample);

  [[nodiscard]] const Pair<Subset>& subsets() const { return subsets_; }

 private:
  Run named(Run run);

  Pair<Subset> subsets_;
  Names names_;
  const Policy& policy_;
  std::string gpu_;
};

void add_pair(Sample& sample, Pair<Run> pair);

}  // namespace kg::gate
