#include "judge/causes.hpp"
#include "judge/combine.hpp"
#include "judge/reference.hpp"

namespace kg::gate {

PairedReference::PairedReference(const std::vector<Run>& runs)
    : runs_(runs), times_{.environment = common_environment(runs)} {
  for (auto& [name, measured] : combine(runs)) times_.benchmarks[name].measured = std::move(measured);
}

void PairedReference::judge_time(Row& row, const Entry& entry, const Measured& measured, const Limits& limits,
                                 const Environment& /*now*/, const Conditions& conditions) const {
  const Decision decision = decide_paired(entry.measured, measured, limits, conditions.suite_size);
  fill_row(row, decision);
  explain(row, entry.measured, measured);
  if (row.status != Status::slower) return;
  const std::string clocks = clock_excuse(entry.measured, measured, decision);
  blame_runner(row, clocks.empty() ? conditions.disturbance : clocks);
}

void PairedReference::excuse(RuleRow& /*row*/, const RatioRule& /*rule*/, const Environment& /*now*/) const {}

std::string PairedReference::absence(const Entry& /*entry*/) const {
  return "only the base build has it";
}

void PairedReference::advise(Verdict& verdict, const Conditions& /*conditions*/) const {
  if (verdict.has(Status::slower, Effect::fail))
    verdict.add_step(Effect::fail, "Fix the slowdown, or add a waiver to the policy");
  if (verdict.has(Status::missing, Effect::fail) || verdict.has(Status::skipped, Effect::fail)) {
    verdict.add_step(Effect::fail, "Restore the benchmark, or leave it out with --filter.");
  }
  std::vector<std::string> broken;
  for (const auto& [name, entry] : times_.benchmarks) {
    if (entry.measured.ending > Ending::skipped) broken.push_back(name);
  }
  if (!broken.empty()) {
    verdict.add_finding(Effect::undecided,
                        "The base build gave no time to compare with, but an error: " + join(broken));
  }
}

}  // namespace kg::gate
