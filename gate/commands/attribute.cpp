// Tells the driver's share of each change since the baseline from the code's.
#include <fmt/format.h>

#include "builds/targets.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"
#include "plan/parts.hpp"
#include "plan/pipeline.hpp"
#include "store/baselines.hpp"
#include "store/suite.hpp"
#include "support/git.hpp"

namespace kg::gate::commands {
namespace {

Verdict attribute(const Suite& suite, const Selection& selection, const Base& base) {
  require_current_build(suite);
  const Environment environment = environment_of(find_cards(suite, Purpose::timing).front(), suite);
  Verdict verdict;
  Reasons notices;
  Bases bases{suite, base};
  std::vector<Part> parts;
  std::map<std::string, Stored> baselines;
  for (const Part& part : parts_of(suite, selection)) {
    const Stored stored = find_baseline(part.program, environment);
    if (!stored.baseline || !hardware_differences(stored.baseline->environment, environment).empty()) {
      verdict.add_finding(Effect::pass, {Why::left_out_without_baseline, part.program.name});
      continue;
    }
    std::string commit;
    if (base.build_dir.empty()) {
      commit = base.commit.empty()
                   ? commit_of(suite, stored.path, value_of(stored.baseline->environment, "commit"), notices)
                   : require_commit(suite.source_dir, base.commit);
    }
    bases.prepare(part.program, commit);
    parts.push_back(part);
    baselines[part.program.name] = stored;
  }
  if (parts.empty()) {
    throw Stop{Effect::undecided, "There is no baseline for this GPU.", "Record one: " + update_line(suite)};
  }

  Bench bench{suite};
  const Conditions conditions = bench.conditions(selection);
  verdict.add_finding(Effect::pass, Why::columns_of_attribute);
  for (const Reason& notice : notices) verdict.add_finding(Effect::pass, notice);
  verdict.label(conditions.gpu, "");
  verdict.merge(judge_each(suite, parts, conditions.gpu, [&](const Part& part, const Interim&) {
    Policy policy = read_policy_in(part.program.baselines);
    policy.rules.clear();
    const Subject subject{part, selection, &bases.of(part.program), nullptr, baselines.at(part.program.name)};
    return judge_program(bench, subject, policy, {Question::shares, conditions});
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
