// The two ways in which the runs of a program are gathered.
#pragma once

#include <random>

#include "judge/names.hpp"
#include "measure/sampler.hpp"
#include "measure/sources/source.hpp"

namespace kg::gate {

// The runs of one program, under the names and the skips that the judge expects.
class Sample {
 public:
  Sample(Subset subset, const Policy& policy, std::string gpu)
      : subset_(std::move(subset)), policy_(policy), gpu_(std::move(gpu)) {}

  // What to ask the source for.
  [[nodiscard]] Subset subset_for(const std::set<std::string>& names) const;
  void add(Run run, Names& names);
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] Run& last() { return runs_.back(); }

 private:
  Subset subset_;
  const Policy& policy_;
  std::string gpu_;
  std::vector<Run> runs_;
};

class StoredTrial : public Trial {
 public:
  StoredTrial(Source& source, const Subset& subset, const std::optional<Baseline>& baseline,
              const Policy& policy, const std::string& gpu)
      : source_(source),
        baseline_(baseline),
        policy_(policy),
        names_(baseline),
        sample_(subset, policy, gpu) {}

  [[nodiscard]] std::vector<std::size_t> looks() const override { return {1, 5, 10, 20, 40, 80}; }
  void measure(const std::set<std::string>& names) override;
  [[nodiscard]] Verdict judge(const Conditions& conditions) const override;
  [[nodiscard]] const std::vector<Run>& runs() const { return sample_.runs(); }

 private:
  Source& source_;
  const std::optional<Baseline>& baseline_;
  const Policy& policy_;
  Names names_;
  Sample sample_;
};

// Pairs of processes, one after the other.
class ProcessPairs : public PairSource {
 public:
  ProcessPairs(Source& base, Source& changed, unsigned seed) : base_(base), changed_(changed), coin_(seed) {}
  Pair<Run> measure(const Pair<Subset>& subsets) override;

 private:
  Source& base_;
  Source& changed_;
  std::mt19937 coin_;
};

class PairedTrial : public Trial {
 public:
  PairedTrial(PairSource& source, const Pair<Subset>& subsets, const Policy& policy, const std::string& gpu)
      : source_(source),
        policy_(policy),
        base_(subsets.base, policy, gpu),
        changed_(subsets.changed, policy, gpu) {}

  [[nodiscard]] std::vector<std::size_t> looks() const override { return {3, 4, 5, 7, 10, 14, 20, 28, 40}; }
  void measure(const std::set<std::string>& names) override;
  [[nodiscard]] Verdict judge(const Conditions& conditions) const override;
  [[nodiscard]] Pair<Subset> subsets_for(const std::set<std::string>& names) const {
    return {base_.subset_for(names), changed_.subset_for(names)};
  }
  // The deviation of the logarithms of its pairs' ratios. Nothing unless it has three.
  [[nodiscard]] std::optional<double> scatter(const std::string& name) const;
  [[nodiscard]] const std::vector<Run>& changed_runs() const { return changed_.runs(); }

 private:
  PairSource& source_;
  const Policy& policy_;
  Names names_;
  Sample base_;
  Sample changed_;
};

}  // namespace kg::gate
