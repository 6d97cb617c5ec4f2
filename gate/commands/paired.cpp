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
#include "plan/two_commands.hpp"
#include "store/secrets.hpp"
#include "support/git.hpp"

namespace kg::gate::commands {
namespace {

class PairedCommand : public Command {
 public:
  Usage usage() override {
    return {
        "paired",
        "Judge a build or a command against another, in turn on one card",
        {selection_options(selection_),
         base_options(base_),
         {{.name = "--base-command",
           .value = &commands_.base,
           .help = "In place of a build, a shell command. {out} is its result file; with none it is traced.",
           .type = "COMMAND",
           .excludes = {"--base", "--commit", "programs"}},
          {.name = "--command",
           .value = &commands_.changed,
           .help = "The command that is judged against that one",
           .type = "COMMAND",
           .needs = "--base-command"},
          {.name = "--policy",
           .value = &policy_file_,
           .help = "For two commands: tolerances, rules and waivers",
           .type = "FILE",
           .needs = "--base-command"},
          {.name = "--gpus",
           .value = &gpus_,
           .help = "For two commands: how many cards they use",
           .needs = "--base-command",
           .least = 1},
          {"--tolerance", &tolerance_, "In place of the policy's, such as 0.5%"}},
         job_.options()}};
  }

  int run() override {
    if (!commands_.base.empty()) return job_.outputs.deliver([&] { return pair_commands(); }, {policy_file_});
    if (base_.build_dir.empty() && base_.commit.empty())
      throw InputError{"paired needs --base or --commit, or else --base-command and --command"};
    return job_.deliver([&](const Suite& suite) { return pair(suite); });
  }

 private:
  [[nodiscard]] std::optional<double> given_tolerance() const {
    return tolerance_.empty() ? std::nullopt : std::optional{parse_fraction(tolerance_)};
  }

  [[nodiscard]] Verdict pair_commands() {
    if (commands_.changed.empty()) throw InputError{"--base-command needs --command"};
    const Policy policy =
        policy_file_.empty() ? Policy{} : parse_policy(read_file(policy_file_), policy_file_);
    const std::optional<double> tolerance = given_tolerance();
    const TwoCommands suites{commands_, gpus_};
    Bench bench{suites.changed};
    Conditions conditions = bench.conditions(selection_);
    conditions.tolerance = tolerance;
    const std::vector<Part> parts{{suites.changed.programs.front()}};
    Verdict verdict = judge_each(
        suites.changed, parts, conditions.gpu,
        [&](const Part& part, const Interim& interim) {
          return judge_program(bench, {part, selection_, &suites.base}, policy, {Question::build, conditions},
                               interim);
        },
        job_.interim());
    require_every_pattern(verdict, selection_);
    require_a_ratio(verdict);
    hide_secrets(verdict, "");
    return verdict;
  }

  [[nodiscard]] Verdict pair(const Suite& suite) {
    const std::optional<double> tolerance = given_tolerance();
    require_current_build(suite);
    const std::vector<Part> parts = parts_of(suite, selection_);
    find_cards(suite, Purpose::timing);  // before a long build
    const std::string commit = base_.commit.empty() ? "" : require_commit(suite.source_dir, base_.commit);
    Bases bases{suite, base_};
    for (const Part& part : parts) bases.prepare(part.program, commit);
    const Suite& base = bases.of(parts.front().program);

    Bench bench{suite, parts};
    Conditions conditions = bench.conditions(selection_);
    conditions.tolerance = tolerance;
    conditions.suite_size = count_benchmarks(parts);
    Verdict verdict = judge_each(
        suite, parts, conditions.gpu,
        [&](const Part& part, const Interim& interim) {
          return judge_program(bench, {part, selection_, &base}, read_policy_in(part.program.baselines),
                               {Question::build, conditions}, interim);
        },
        job_.interim());
    require_every_pattern(verdict, selection_);
    if (selection_.programs.empty() && selection_.patterns.empty()) add_what_is_gone(verdict, base, suite);
    note_differing_options(verdict, base, suite);
    require_a_ratio(verdict);
    return verdict;
  }

  static void require_a_ratio(Verdict& verdict) {
    if (verdict.effect() == Effect::pass &&
        std::ranges::none_of(verdict.benchmarks, [](const Row& row) { return row.ratio.has_value(); })) {
      verdict.add_finding(Effect::undecided, Why::base_has_none_of_these, Why::use_a_base_that_has_them);
    }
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
  Pair<std::string> commands_;
  std::string policy_file_;
  std::size_t gpus_ = 1;
  std::string tolerance_;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> paired_command() {
  return std::make_unique<PairedCommand>();
}

}  // namespace kg::gate::commands
