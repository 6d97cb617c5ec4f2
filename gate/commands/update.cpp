#include <fmt/format.h>

#include <algorithm>
#include "baselines/add_card.hpp"
#include "baselines/strictness.hpp"
#include "baselines/update.hpp"
#include "builds/targets.hpp"
#include "commands/options.hpp"
#include "commands/proposal.hpp"
#include "commands/publish.hpp"
#include "formats/baseline.hpp"
#include "judge/combine.hpp"
#include "judge/names.hpp"
#include "measure/bench.hpp"
#include "measure/cards/fitness.hpp"
#include "plan/parts.hpp"
#include "store/baselines.hpp"
#include "store/verdicts.hpp"
#include "support/process.hpp"
#include "support/progress.hpp"

namespace kg::gate::commands {
namespace {

void require_correctness(const Suite& suite, Verdict& verdict) {
  progress("running the correctness tests first");
  const Exit exit =
      execute({.arguments = {suite.ctest, "--test-dir", suite.build_dir.string(), "--label-regex",
                             "^correctness$", "--parallel", "4", "--no-tests=ignore"},
               .environment = {{kNestedRun, "1"}},
               .inherited = suite.settings,
               .limit = std::chrono::hours{2}});
  if (!exit.ok()) {
    throw Stop{Effect::fail, "A baseline needs correct kernels, and ctest " + exit.describe(),
               "Nothing was written. Fix the correctness tests."};
  }
  if (exit.output.find("No tests were found") != std::string::npos) {
    verdict.add_finding(Effect::pass, Why::no_correctness_tests);
  }
}

class UpdateCommand : public Command {
 public:
  Usage usage() override {
    return {"update",
            "Check the runner and the kernels, measure, and update the baselines",
            {selection_options(selection_),
             {{"-y,--yes", &accepted_, "Accept without asking"},
              reason_option(request_.reason),
              {.name = "--accept-drift",
               .value = &request_.accept_drift,
               .help = "Reset the best time where the drift is past its limit",
               .needs = "--reason"},
              {"--beside", &beside_,
               "Keep the baselines of the old driver or toolkit, and write new ones beside them"},
              {.name = "--add-card",
               .value = &add_card_,
               .help = "Keep the times, and record how this card differs from them",
               .excludes = {"--beside", "--accept-drift"}},
              {.name = "--runs",
               .value = &runs_,
               .help = "The fewest processes for each program; a noisy card gets more",
               .least = kRunsForABaseline}},
             job_.options(),
             project_options(project_)}};
  }

  int run() override {
    return job_.outputs.deliver([&] {
      if (!project_.is_named() && !project_.definitions.empty())
        throw InputError{"-D needs --gpu or --preset"};
      if (project_.is_named()) {
        project_.configure();
        project_.build();
        job_.build = project_.build_dir;
      }
      return job_.judge([&](const Suite& suite) { return carry_out(propose(suite), accepted_); });
    });
  }

 private:
  [[nodiscard]] Proposal propose(const Suite& suite) const {
    require_current_build(suite);
    const std::vector<Part> parts = parts_of(suite, selection_);
    if (Verdict health = examine_runner(suite); health.effect() != Effect::pass)
      return {.verdict = std::move(health)};
    Proposal proposal;
    require_correctness(suite, proposal.verdict);

    Bench bench{suite, parts};
    const Conditions conditions = bench.conditions(selection_);
    // Read before measuring, so that a change to them meanwhile is noticed and not overwritten.
    std::vector<Stored> targets;
    std::vector<Policy> policies;
    for (const Part& part : parts) {
      targets.push_back(update_target(part.program, bench.environment(), beside_));
      policies.push_back(read_policy_in(part.program.baselines));
    }
    std::vector<std::vector<Run>> runs =
        bench.run_in_rounds(parts, runs_, [&](std::size_t i, const std::vector<Run>& so_far) {
          return std::ranges::all_of(combine(so_far), [&](const auto& item) {
            return !conditions.selects(item.first) ||
                   has_enough_runs(item.second, policies[i].limits(item.first, conditions.gpu));
          });
        });
    if (const Reasons users = bench.other_users().as_reasons(); !users.empty()) {
      proposal.verdict.add_finding(Effect::undecided, {Why::times_cannot_be_a_baseline, users},
                                   Reason{Why::nothing_written, Reasons{Why::retry_on_a_cool_card}});
      return proposal;
    }

    proposal.verdict.merge(judge_each(suite, parts, conditions.gpu, [&](const Part& part, const Interim&) {
      const auto i = static_cast<std::size_t>(&part - parts.data());
      if (runs[i].empty()) return Verdict{};  // it has only tests
      Names{targets[i].baseline}.apply(runs[i]);
      for (Run& run : runs[i]) declare_skips(run, policies[i], conditions.gpu);
      UpdatePlan plan =
          add_card_ ? plan_added_card(targets[i].baseline, runs[i], policies[i], conditions, request_.reason)
                    : plan_update(targets[i].baseline, runs[i], policies[i], conditions, request_);
      if (plan.changed && !plan.baseline.benchmarks.empty())
        proposal.files.push_back({targets[i].path, targets[i].bytes, format_baseline(plan.baseline)});
      return std::move(plan.verdict);
    }));
    require_every_pattern(proposal.verdict, selection_);
    return proposal;
  }

  Project project_;
  Selection selection_;
  UpdateRequest request_;
  std::size_t runs_ = kRunsForABaseline;
  bool accepted_ = false;
  bool beside_ = false;
  bool add_card_ = false;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> update_command() {
  return std::make_unique<UpdateCommand>();
}

}  // namespace kg::gate::commands
