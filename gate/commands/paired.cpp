#include <fmt/format.h>

#include <algorithm>

#include "builds/ctest.hpp"
#include "builds/targets.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "formats/policy.hpp"
#include "judge/test_plan.hpp"
#include "plan/parts.hpp"
#include "plan/pipeline.hpp"
#include "support/git.hpp"

namespace kg::gate::commands {
namespace {

class PairedCommand : public Command {
 public:
  Usage usage() override {
    return {"paired",
            "Judge a build against another, in turn on one card",
            {selection_options(selection_),
             base_options(base_),
             {{"--tolerance", &tolerance_, "In place of the policy's, such as 0.5%"}},
             job_.options()}};
  }

  int run() override {
    if (base_.build_dir.empty() && base_.commit.empty()) throw InputError{"paired needs --base or --commit"};
    return job_.deliver([&](const Suite& suite) { return pair(suite); });
  }

 private:
  [[nodiscard]] Verdict pair(const Suite& suite) const {
    const std::optional<double> tolerance =
        tolerance_.empty() ? std::nullopt : std::optional{parse_fraction(tolerance_)};
    require_current_build(suite);
    const std::vector<Part> parts = parts_of(suite, selection_);
    find_cards(suite, Purpose::timing);  // before a long build
    const std::string commit = base_.commit.empty() ? "" : require_commit(suite.source_dir, base_.commit);
    Bases bases{suite, base_};
    for (const Part& part : parts) bases.prepare(part.program, commit);
    const Suite& base = bases.of(parts.front().program);

    Bench bench{suite};
    Conditions conditions = bench.conditions(selection_);
    conditions.tolerance = tolerance;
    conditions.suite_size = count_benchmarks(parts);
    Verdict verdict = judge_each(suite, parts, conditions.gpu, [&](const Part& part) {
      return judge_program(bench, {part, selection_, &base}, read_policy_in(part.program.baselines),
                           {Question::build, conditions});
    });
    require_every_pattern(verdict, selection_);
    if (selection_.programs.empty() && selection_.patterns.empty()) add_what_is_gone(verdict, base, suite);
    note_differing_options(verdict, base, suite);
    if (verdict.effect() == Effect::pass &&
        std::ranges::none_of(verdict.benchmarks, [](const Row& row) { return row.ratio.has_value(); })) {
      verdict.add_finding(Effect::undecided, Why::base_has_none_of_these, Why::use_a_base_that_has_them);
    }
    return verdict;
  }

  static void add_what_is_gone(Verdict& verdict, const Suite& base, const Suite& suite) {
    for (const Program& program : base.programs) {
      if (suite.find_program(program.name) != nullptr) continue;
      verdict.add_finding(Effect::fail, {Why::program_only_in_the_other_build, program.name},
                          Why::restore_or_name_programs);
    }
    add_vanished_tests(verdict, vanished(list_tests(base), list_tests(suite)));
  }

  Selection selection_;
  Base base_;
  std::string tolerance_;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> paired_command() {
  return std::make_unique<PairedCommand>();
}

}  // namespace kg::gate::commands
