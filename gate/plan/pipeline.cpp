#include "plan/pipeline.hpp"

#include "explain/explain.hpp"
#include "explain/investigate.hpp"
#include "judge/decide.hpp"
#include "judge/pytest_cases.hpp"

namespace kg::gate {

namespace {

// More runs could still clear a row, so none fails yet.
Verdict rows_so_far(const Evidence& evidence, const Policy& policy) {
  Verdict verdict{.benchmarks = decide(evidence, policy).benchmarks};
  for (Row& row : verdict.benchmarks) {
    if (row.status != Status::error) row.effect = std::max(row.effect, Effect::undecided);
  }
  return verdict;
}

Verdict judge_times(Bench& bench, const Subject& subject, const Policy& policy, Evidence evidence,
                    const Interim& interim) {
  evidence.baseline = subject.stored.baseline;
  evidence.conditions.program = subject.part.program.name;
  Experiment experiment{bench, subject, policy, evidence.conditions};
  const auto tell_so_far = [&] {
    const auto has_runs = [&](Reference reference) { return !evidence.sample(reference).runs.empty(); };
    if (interim && (has_runs(Reference::base) || has_runs(Reference::baseline)))
      interim(rows_so_far(evidence, policy));
  };
  with_interims(tell_so_far,
                [&](const auto& after_a_run) { gather(evidence, policy, experiment, after_a_run); });
  if (subject.after_measuring) {
    const Sample& sample = evidence.with_base.runs.empty() ? evidence.alone : evidence.with_base;
    experiment.dismiss();
    if (!sample.runs.empty())
      subject.after_measuring(
          experiment.own(&sample == &evidence.alone ? Reference::baseline : Reference::base, ""),
          sample.runs.front());
  }
  Verdict verdict = explain(decide(evidence, policy), evidence);
  if (interim && verdict.effect() != Effect::pass) interim(verdict);
  return investigate(std::move(verdict), evidence, experiment, bench);
}

Verdict judge_pytest(Bench& bench, const Subject& subject, const Policy& policy, Evidence evidence,
                     const Interim& interim) {
  const Program& program = subject.part.program;
  const Suite& build = subject.changed == nullptr ? bench.suite() : *subject.changed;
  const Suite* base = evidence.has_a_base() ? subject.base : nullptr;
  const std::shared_ptr<const Survey> before =
      base == nullptr ? nullptr : bench.find_survey(*base, program.name);
  const std::shared_ptr<const Survey> now = bench.source(build, program, base).placement().survey;
  Verdict verdict = judge_cases(*now, before.get());
  if (interim) interim(verdict);
  // Without a benchmark of its own, it is judged only for those that it has lost.
  const bool had_benchmarks = before ? !before->benchmarks.empty() : subject.stored.baseline.has_value();
  if (now->benchmarks.empty() && (!had_benchmarks || verdict.effect() != Effect::pass)) return verdict;
  if (const PytestCase* failed = before ? failure_before_a_benchmark(*now, *before) : nullptr)
    evidence.with_base.failure = "In the base build, " + failed->name + " failed: " + failed->message;
  try {
    verdict.merge(judge_times(bench, subject, policy, std::move(evidence), after(verdict, interim)));
  } catch (const Stop& stop) {
    if (verdict.effect() == Effect::pass) throw;
    stop.add_to(verdict);
  }
  return verdict;
}

}  // namespace

Verdict judge_program(Bench& bench, const Subject& subject, const Policy& policy, Evidence evidence,
                      const Interim& interim) {
  const auto judge = subject.part.program.harness == Harness::pytest ? judge_pytest : judge_times;
  return judge(bench, subject, policy, std::move(evidence), interim);
}

}  // namespace kg::gate
