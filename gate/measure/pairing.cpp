#include "measure/pairing.hpp"

#include "measure/build_options.hpp"
#include "measure/programs.hpp"
#include "store/baselines.hpp"
#include "store/suite.hpp"

namespace kg::gate {

Bases::Bases(const Suite& suite, const Base& base) : suite_(suite) {
  if (!base.build_dir.empty()) given_ = read_suite(base.build_dir);
}

void Bases::prepare(const Program& program, const std::string& commit) {
  if (given_) {
    of_program_[program.name] = &*given_;
    return;
  }
  const BaseBuild& other = builds_.try_emplace(commit, suite_, commit).first->second;
  if (const Program* twin = other.suite().find_program(program.name)) {
    // A program that is no target may still be made by the build, or call what is.
    other.build(twin->target.empty() ? std::vector<std::string>{} : std::vector{twin->target});
  }
  of_program_[program.name] = &other.suite();
}

Verdict pair_program(Bench& bench, const Suite& suite, const Part& part, const Suite& base_suite,
                     const Selection& selection, Conditions conditions) {
  const Policy policy = read_policy_in(part.program.baselines);
  const Program* twin = base_suite.find_program(part.program.name);
  const std::optional<Subset> base_subset = twin == nullptr ? std::nullopt : subset_for(*twin, selection);
  const std::unique_ptr<Source> changed = bench.source(suite, part.program);
  if (!base_subset) {
    const std::optional<Baseline> none;
    conditions.card_has_baselines = true;
    StoredTrial alone{*changed, part.subset, none, policy, conditions.gpu};
    return settle(alone, conditions, bench.surroundings(part.program));
  }
  const std::unique_ptr<Source> base = bench.source(base_suite, *twin);
  ProcessPairs pairs{*base, *changed, std::random_device{}()};
  PairedTrial trial{pairs, {*base_subset, part.subset}, policy, conditions.gpu};
  return settle(trial, conditions, bench.surroundings(part.program));
}

void note_differing_options(Verdict& verdict, const Suite& base, const Suite& changed) {
  if (const std::vector<std::string> options = differing_options(base, changed); !options.empty()) {
    verdict.add_finding(Effect::pass,
                        "The two builds differ in their options: " + shortened(join(options), 1000) + '.');
  }
}

}  // namespace kg::gate
