#include <fmt/core.h>

#include "commands/commands.hpp"
#include "measure/bench.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

void require_correctness(const Suite& suite, Verdict& verdict) {
  progress("running the correctness tests first");
  const Exit exit =
      execute({.arguments = {suite.ctest, "--test-dir", suite.build_dir.string(), "--label-regex",
                             "^correctness$", "--parallel", "4", "--no-tests=ignore"},
               .limit = std::chrono::hours{2}});
  if (!exit.ok()) {
    throw Stop{Effect::fail, "A baseline needs correct kernels, and ctest " + exit.describe(),
               "Nothing was written. Fix the correctness tests."};
  }
  if (exit.output.find("No tests were found") != std::string::npos) {
    verdict.add_finding(Effect::pass, "The build has no test labelled correctness.");
  }
}

}  // namespace

Proposal propose_update(const Suite& suite, const Selection& selection, const UpdateOptions& options) {
  const std::vector<Part> parts = parts_of(suite, selection);
  if (Verdict health = doctor(suite); health.effect() != Effect::pass) {
    return {.verdict = std::move(health)};
  }
  Proposal proposal;
  require_correctness(suite, proposal.verdict);

  Bench bench{suite};
  const Conditions conditions = bench.conditions(selection);
  // Read before measuring, so that a change to them meanwhile is noticed and not overwritten.
  std::vector<Stored> targets;
  std::vector<Policy> policies;
  for (const Part& part : parts) {
    targets.push_back(update_target(part.program, environment_of(bench.card(), suite), options.beside));
    policies.push_back(read_policy_in(part.program.baselines));
  }
  const std::vector<std::vector<Run>> runs = bench.run_in_rounds(parts, options.runs);
  if (const std::string users = bench.disturbance(); !users.empty()) {
    throw Stop{Effect::undecided, fmt::format("These times cannot be a baseline: {}.", users),
               "Nothing was written. Try again when the card is idle."};
  }

  for (std::size_t i = 0; i < parts.size(); ++i) {
    UpdatePlan plan = plan_update(targets[i].baseline, runs[i], policies[i], conditions, options.request);
    if (plan.changed) {
      proposal.files.push_back({targets[i].path, targets[i].bytes, format_baseline(plan.baseline)});
    }
    plan.verdict.label(conditions.gpu, parts[i].program.name);
    proposal.verdict.merge(std::move(plan.verdict));
  }
  make_places_relative(proposal.verdict, suite);
  return proposal;
}

}  // namespace kg::gate
