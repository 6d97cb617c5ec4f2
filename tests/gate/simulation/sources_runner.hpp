// Gathers evidence from sources that start no process.
#pragma once

#include "measure/gather.hpp"
#include "measure/pairing/process_pairs.hpp"

namespace simulation {

class SourcesRunner : public kg::gate::Runner {
 public:
  // `other` is the base or the baseline's commit. Null means that it cannot be built.
  SourcesRunner(kg::gate::Source& own, kg::gate::Source* other, unsigned seed = 1)
      : own_(own), other_(other), seed_(seed) {}

  void prepare(const kg::gate::Request& request, kg::gate::Sample& /*sample*/) override {
    if (request.reference != kg::gate::Reference::baseline && other_ == nullptr)
      throw kg::gate::BaseFailed{"it does not build"};
  }

  void add_run(const kg::gate::Request& request, kg::gate::Sample& sample) override {
    const kg::gate::Subset& names = request.names.empty() ? request.scope : request.names;
    clock_ += seconds_per_run;
    if (request.reference == kg::gate::Reference::baseline) {
      sample.runs.push_back(own_.measure(names));
      return;
    }
    auto [base, changed] = kg::gate::ProcessPairs{*other_, own_, seed_++}.measure({names, names});
    sample.partners.push_back(std::move(base));
    sample.runs.push_back(std::move(changed));
  }

  kg::gate::OtherUsers other_users() override { return users; }
  double seconds() override { return clock_; }

  double seconds_per_run = 0;
  kg::gate::OtherUsers users;

 private:
  kg::gate::Source& own_;
  kg::gate::Source* other_;
  unsigned seed_;
  double clock_ = 0;
};

}  // namespace simulation
