// Gathers the evidence on one program, on a real card.
#pragma once

#include <list>

#include "builds/bases.hpp"
#include "measure/bench.hpp"
#include "measure/gather.hpp"
#include "measure/pairing/steadiest_pairs.hpp"
#include "measure/sources/untimed_traces.hpp"
#include "support/system.hpp"

namespace kg::gate {

// What is measured.
struct Subject {
  Part part;
  Selection selection;
  const Suite* base = nullptr;     // the build that the evidence calls its base
  const Suite* changed = nullptr;  // the build that the part is of, if not the bench's
  Stored stored;                   // the baseline's file
  // Sees the program and its first run, while the card is still ours.
  std::function<void(const ProgramSource&, const Run&)> after_measuring;
};

class Experiment : public Runner {
 public:
  // All four must outlive it.
  Experiment(Bench& bench, const Subject& subject, const Policy& policy, const Conditions& conditions)
      : bench_(bench),
        subject_(subject),
        policy_(policy),
        conditions_(conditions),
        bases_(bench.suite(), {}) {}

  void prepare(const Request& request, Sample& sample) override;
  void add_run(const Request& request, Sample& sample) override;
  OtherUsers other_users() override;
  double seconds() override { return seconds_now(); }

  // The program itself, as it ran that benchmark for that reference.
  [[nodiscard]] const ProgramSource& own(Reference reference, const std::string& name) const {
    return arm_for(reference, name).own;
  }
  // The same program in the reference's build. For the baseline that is a build of its commit, which can
  // throw.
  struct Counterpart {
    const ProgramSource* source = nullptr;  // null if that build lacks it
    std::filesystem::path source_dir;
    bool fits_beside_ours = false;  // on the card, as taking turns has shown
  };
  Counterpart counterpart(Reference reference, const std::string& name);
  // Ends the processes that wait for a turn.
  void dismiss();

 private:
  // What makes the runs against one other build, or against none.
  struct Arm {
    Arm(ProgramSource program, Sampler its_sampler)
        : own(std::move(program)), sampler(std::move(its_sampler)) {}

    ProgramSource own;
    Sampler sampler;
    std::set<std::string> scope;  // empty means all
    Sample sample;                // its own runs, if its reference has several arms
    UntimedTraces own_traces{own};
    // These are there if another build has the program.
    std::optional<ProgramSource> other;
    std::filesystem::path others_sources;
    std::optional<UntimedTraces> others_traces;
    std::optional<SteadiestPairs> pairs;
  };
  void add_arm(Reference reference, const std::set<std::string>& scope, const Suite* other_build);
  [[nodiscard]] const Arm& arm_for(Reference reference, const std::string& name) const;
  [[nodiscard]] std::string recorded_commit(const std::string& name) const;
  const Suite& build_of(const std::string& recorded, Reasons& notices);
  void run(Arm& arm, const Request& request, Sample& sample);
  void add_pair_of(Arm& arm, const Request& request, Sample& sample);

  Bench& bench_;
  const Subject& subject_;
  const Policy& policy_;
  const Conditions& conditions_;
  Bases bases_;
  // After an update of some of its benchmarks, a baseline has several commits, each with an arm.
  std::map<Reference, std::list<Arm>> arms_;
  std::optional<ProgramSource> recorded_;  // at the baseline's commit, only to be traced
};

}  // namespace kg::gate
