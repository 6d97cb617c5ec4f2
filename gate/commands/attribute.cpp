// Tells the driver's share of each change since the baseline from the code's.
#include <fmt/format.h>

#include "builds/targets.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"
#include "store/baselines.hpp"
#include "store/suite.hpp"
#include "support/git.hpp"

namespace kg::gate::commands {
namespace {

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

Verdict attribute(const Suite& suite, const Selection& selection, const Base& base) {
  require_current_build(suite);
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
      commit = base.commit.empty() ? commit_of(suite, stored, verdict)
                                   : require_commit(suite.source_dir, base.commit);
    }
    bases.prepare(part.program, commit);
    parts.push_back(part);
    baselines[part.program.name] = *stored.baseline;
  }
  if (parts.empty()) {
    throw Stop{Effect::undecided, "There is no baseline for this GPU.", "Record one: " + update_line(suite)};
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
    Verdict shares =
        pair_program(bench, part, {bases.of(part.program), selection, read_policy_in(part.program.baselines)},
                     conditions)
            .verdict;
    const Baseline& baseline = baselines.at(part.program.name);
    split_changes(shares, baseline);
    if (const auto changes = software_differences(baseline.environment, environment); !changes.empty()) {
      shares.add_finding(Effect::pass, "The environment changed: " + join(changes) + ".");
    }
    return shares;
  }));
  return verdict;
}

class AttributeCommand : public Command {
 public:
  Usage usage() override {
    return {"attribute",
            "The driver or the code? Split each change since the baseline",
            {selection_options(selection_), base_options(base_), job_.options()}};
  }

  int run() override {
    return job_.deliver([&](const Suite& suite) { return attribute(suite, selection_, base_); });
  }

 private:
  Selection selection_;
  Base base_;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> attribute_command() {
  return std::make_unique<AttributeCommand>();
}

}  // namespace kg::gate::commands
