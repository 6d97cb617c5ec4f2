// Two builds in turn on one card: for its own sake, and to tell the driver's share of a change from the
// code's.
#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "commands/commands.hpp"
#include "judge/statistics.hpp"
#include "measure/bench.hpp"
#include "model/units.hpp"
#include "support/git.hpp"

namespace kg::gate {
namespace {

constexpr int kPairsPerRound = 5;
constexpr int kRounds = 3;

const Program* find_program(const Suite& suite, const std::string& name) {
  const auto found = std::ranges::find(suite.programs, name, &Program::name);
  return found == suite.programs.end() ? nullptr : &*found;
}

// The builds that programs are compared with. Each commit is built once.
class Bases {
 public:
  Bases(const Suite& suite, const Base& base) : suite_(suite) {
    if (!base.build_dir.empty()) given_ = read_suite(base.build_dir);
  }

  // Call it before taking the GPU, which others can use while this builds.
  void prepare(const Program& program, const std::string& commit) {
    if (given_) {
      of_program_[program.name] = &*given_;
      return;
    }
    const OtherBuild& other = builds_.try_emplace(commit, suite_, commit).first->second;
    if (const Program* twin = find_program(other.suite(), program.name)) other.build(*twin);
    of_program_[program.name] = &other.suite();
  }

  [[nodiscard]] const Suite& of(const Program& program) const { return *of_program_.at(program.name); }

 private:
  const Suite& suite_;
  std::optional<Suite> given_;
  std::map<std::string, OtherBuild> builds_;
  std::map<std::string, const Suite*> of_program_;
};

struct Side {
  const Suite& suite;
  const Program& program;
  Subset subset;
  std::vector<Run> runs;
};

void run_pair(Bench& bench, Side& base, Side& changed) {
  // In random order, so that neither side always meets the warmer card.
  static std::mt19937 coin{std::random_device{}()};
  const bool base_first = coin() % 2 == 0;
  for (Side* side : {base_first ? &base : &changed, base_first ? &changed : &base}) {
    try {
      side->runs.push_back(bench.run(side->suite, side->program, side->subset));
    } catch (const Stop& stop) {
      if (side == &changed) throw;
      throw Stop{Effect::undecided, std::string{"In the base build: "} + stop.what(),
                 "Compare with a base that works."};
    }
  }
}

Verdict pair_program(Bench& bench, const Suite& suite, const Part& part, const Suite& base_suite,
                     const Selection& selection, Conditions conditions) {
  const Policy policy = read_policy_in(part.program.baselines);
  const Program* twin = find_program(base_suite, part.program.name);
  const std::optional<Subset> base_subset = twin == nullptr ? std::nullopt : subset_for(*twin, selection);
  if (!base_subset) {
    conditions.card_has_baselines = true;
    return compare(std::nullopt, {bench.run(suite, part.program, part.subset)}, policy, conditions);
  }
  Side base{.suite = base_suite, .program = *twin, .subset = *base_subset};
  Side changed{.suite = suite, .program = part.program, .subset = part.subset};
  for (int round = 0; round < kRounds; ++round) {
    for (int pair = 0; pair < kPairsPerRound; ++pair) {
      progress(fmt::format("{}: pair {}", part.program.name, changed.runs.size() + 1));
      run_pair(bench, base, changed);
    }
    Verdict verdict = compare_paired(base.runs, changed.runs, policy, conditions);
    const std::set<std::string> unsettled = gate::unsettled(verdict);
    if (unsettled.empty() && verdict.effect() == Effect::pass) return verdict;
    if (unsettled.empty()) break;
    for (Side* side : {&base, &changed}) side->subset = subset_of(side->runs.front(), unsettled);
  }
  conditions.disturbance = bench.disturbance();
  return compare_paired(base.runs, changed.runs, policy, conditions);
}

std::string commit_of(const Suite& suite, const Stored& stored, const std::string& recorded, Verdict& notes) {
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

void split_changes(Verdict& verdict, const Baseline& baseline) {
  verdict.rules.clear();
  for (Row& row : verdict.benchmarks) {
    const auto entry = baseline.benchmarks.find(row.name);
    if (!row.ratio || entry == baseline.benchmarks.end() || entry->second.measured.runs_us.empty()) continue;
    const double code = *row.ratio;
    const double environment = median(row.baseline_runs_us) / median(entry->second.measured.runs_us);
    row.environment_ratio = environment;
    row.add_note(fmt::format("{} since the baseline: environment {}, code {}",
                             format_change(environment * code), format_change(environment),
                             format_change(code)));
  }
}

}  // namespace

Verdict paired(const Suite& suite, const Selection& selection, const Base& base,
               std::optional<double> tolerance) {
  const std::vector<Part> parts = parts_of(suite, selection);
  find_cards(suite, Purpose::timing);  // before a long build
  Bases bases{suite, base};
  for (const Part& part : parts) {
    bases.prepare(part.program, base.commit.empty() ? "" : require_commit(suite.source_dir, base.commit));
  }
  Bench bench{suite};
  Conditions conditions = bench.conditions(selection);
  conditions.tolerance = tolerance;
  if (conditions.selected) conditions.suite_size = 0;
  return judge_each(suite, parts, conditions.gpu, [&](const Part& part) {
    return pair_program(bench, suite, part, bases.of(part.program), selection, conditions);
  });
}

Verdict attribute(const Suite& suite, const Selection& selection, const Base& base) {
  const Environment environment = environment_of(find_cards(suite, Purpose::timing).front(), suite);
  Verdict verdict;
  Bases bases{suite, base};
  std::vector<Part> parts;
  std::map<std::string, Baseline> baselines;
  for (const Part& part : parts_of(suite, selection)) {
    const Stored stored = find_baseline(part.program, environment);
    if (!stored.baseline || !hardware_differences(stored.baseline->environment, environment).empty()) {
      verdict.add_finding(Effect::pass,
                          part.program.name + " has no baseline for this hardware, and was left out.");
      continue;
    }
    std::string commit;
    if (base.build_dir.empty()) {
      commit = base.commit.empty()
                   ? commit_of(suite, stored, value_of(stored.baseline->environment, "commit"), verdict)
                   : require_commit(suite.source_dir, base.commit);
    }
    bases.prepare(part.program, commit);
    parts.push_back(part);
    baselines[part.program.name] = *stored.baseline;
  }
  if (parts.empty()) {
    throw Stop{Effect::undecided, "There is no baseline for this GPU.",
               "Record one: " + suite.record_command()};
  }

  Bench bench{suite};
  const Conditions conditions = bench.conditions(selection);
  verdict.add_finding(Effect::pass,
                      "The baseline column is the baseline's code, measured today. So the change column is "
                      "the code's share.");
  verdict.add_step(Effect::pass,
                   fmt::format("The code is not slower. Accept the environment's share: {} --reason '...'",
                               conditions.record_command));
  verdict.add_step(Effect::fail,
                   "Fix what the code lost before you update the baseline, or the update will hide it.");
  verdict.label(conditions.gpu, "");
  verdict.merge(judge_each(suite, parts, conditions.gpu, [&](const Part& part) {
    Verdict shares = pair_program(bench, suite, part, bases.of(part.program), selection, conditions);
    const Baseline& baseline = baselines.at(part.program.name);
    split_changes(shares, baseline);
    if (const auto changes = software_differences(baseline.environment, environment); !changes.empty()) {
      shares.add_finding(Effect::pass, "The environment changed: " + join(changes) + ".");
    }
    return shares;
  }));
  return verdict;
}

}  // namespace kg::gate
