// Asks for runs until the judge is settled.
#pragma once

#include <random>

#include "judge/compare.hpp"
#include "judge/names.hpp"
#include "measure/source.hpp"

namespace kg::gate {

// One program's runs so far, and what they are judged against.
class Trial {
 public:
  virtual ~Trial() = default;

  // After how many rounds the judge looks. The last is the budget.
  [[nodiscard]] virtual std::vector<std::size_t> looks() const = 0;
  // One more round of the benchmarks with these names. The first round takes all.
  virtual void measure(const std::set<std::string>& names) = 0;
  [[nodiscard]] virtual Verdict judge(const Conditions& conditions) const = 0;
};

// What the sampler needs of the machine.
struct Surroundings {
  std::function<void(const std::string&)> tell = [](const std::string&) {};
  // Who else uses the card now; "" if nobody.
  std::function<std::string()> disturbance = [] { return std::string{}; };
};

// Every run is kept, so a slow kernel cannot pass on one lucky process.
Verdict settle(Trial& trial, Conditions conditions, const Surroundings& surroundings = {});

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

  [[nodiscard]] std::vector<std::size_t> looks() const override { return {1, 5, 9}; }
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

struct Side {
  Source& source;
  Subset subset;
};

class PairedTrial : public Trial {
 public:
  PairedTrial(const Side& base, const Side& changed, const Policy& policy, const std::string& gpu,
              unsigned seed)
      : base_source_(base.source),
        changed_source_(changed.source),
        policy_(policy),
        base_(base.subset, policy, gpu),
        changed_(changed.subset, policy, gpu),
        coin_(seed) {}

  [[nodiscard]] std::vector<std::size_t> looks() const override { return {5, 10, 15}; }
  void measure(const std::set<std::string>& names) override;
  [[nodiscard]] Verdict judge(const Conditions& conditions) const override;

 private:
  Source& base_source_;
  Source& changed_source_;
  const Policy& policy_;
  Names names_;
  Sample base_;
  Sample changed_;
  std::mt19937 coin_;
};

}  // namespace kg::gate
