#include "measure/pairing.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "builds/environment.hpp"
#include "measure/sliced_trial.hpp"
#include "measure/sources/programs.hpp"
#include "measure/sources/untimed_traces.hpp"
#include "store/suite.hpp"
#include "support/git.hpp"

namespace kg::gate {
namespace {

// In slices both sides are alive, and each opens its own files. If that was more than the other's program,
// one process alone shows whether this side opens any of them.
void check_alone(ProgramSource& source, const Subset& subset, const std::set<std::filesystem::path>& opened,
                 const Program& other) {
  const auto is_the_others = [&](const std::filesystem::path& file) {
    std::error_code absent;
    return std::filesystem::equivalent(file, other.command.front(), absent) &&
           other.command.front() != source.program().command.front();
  };
  if (!source.has_run_alone(subset) && !std::ranges::all_of(opened, is_the_others)) source.measure(subset);
}

}  // namespace

Bases::Bases(const Suite& suite, const Base& base) : suite_(suite) {
  if (!base.build_dir.empty()) given_ = read_base_suite(base.build_dir, suite);
}

void Bases::prepare(const Program& program, const std::string& commit) {
  if (given_) {
    of_program_[program.name] = &*given_;
    return;
  }
  if (!own_) own_.emplace(suite_);
  BaseBuild& other = builds_.try_emplace(commit, *own_, commit).first->second;
  other.build(program.name);
  of_program_[program.name] = &other.suite();
}

std::string commit_of(const Suite& suite, const Stored& stored, Verdict& notes) {
  const std::string recorded = stored.baseline ? value_of(stored.baseline->environment, "commit") : "";
  // "-dirty" does not resolve, and rightly: what was measured was committed later, with the baseline.
  if (std::string commit = resolve_commit(suite.source_dir, recorded); !commit.empty()) return commit;
  std::string commit = last_commit_of(stored.path);
  if (commit.empty()) {
    throw InputError{
        shown_path(stored.path),
        "its commit is not in this repository, and the file was never committed; name one with --commit"};
  }
  notes.add_finding(
      Effect::pass,
      fmt::format(
          "The baseline's commit ({}) is not in this repository. Used {}, which last changed the baseline.",
          recorded, commit.substr(0, 10)));
  return commit;
}

std::size_t count_benchmarks(const std::vector<Part>& parts) {
  std::size_t count = 0;
  for (const Part& part : parts) {
    try {
      count += part.subset.empty() ? list_benchmarks(part.program).size() : part.subset.size();
    } catch (const Stop&) {
      ++count;  // its own turn will tell what is wrong with it
    }
  }
  return count;
}

Paired pair_program(Bench& bench, const Part& part, const Pairing& pairing, Conditions conditions) {
  const Program* counterpart = pairing.base.find_program(part.program.name);
  const std::optional<Subset> base_subset =
      counterpart == nullptr ? std::nullopt
                             : on_the_base([&] { return subset_for(*counterpart, pairing.selection); });
  ProgramSource changed = bench.source(pairing.changed == nullptr ? bench.suite() : *pairing.changed,
                                       part.program, pairing.policy, &pairing.base);
  if (!base_subset) {
    const std::optional<Baseline> none;
    conditions.card_has_baselines = true;
    StoredTrial alone{changed, part.subset, none, pairing.policy, conditions.gpu};
    return {settle(alone, conditions, bench.surroundings(part.program)), alone.runs()};
  }
  ProgramSource base = bench.source(pairing.base, *counterpart, pairing.policy);
  SlicedTrial trial{
      {&base, &changed}, {*base_subset, part.subset}, pairing.policy, conditions, bench.card().exclusive};
  Watch of_base = base.placement().guard.watch();
  Watch of_change = changed.placement().guard.watch();
  Verdict verdict = settle(trial, conditions, bench.surroundings(part.program));
  on_the_base([&] { check_alone(base, *base_subset, of_base.opened(), changed.program()); });
  check_alone(changed, part.subset, of_change.opened(), base.program());
  add_traced_causes(verdict, trial.changed_runs(), changed, [&] { return &base; });
  return {verdict, trial.changed_runs()};
}

void note_differing_options(Verdict& verdict, const Suite& base, const Suite& changed) {
  if (const std::vector<std::string> options = differing_options(Folders{base}, Folders{changed});
      !options.empty()) {
    verdict.add_finding(Effect::pass,
                        "The two builds differ in their options: " + shortened(join(options), 1000) + '.');
  }
}

}  // namespace kg::gate
