#include "measure/against_baseline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "explain/causes.hpp"
#include "judge/combine.hpp"
#include "measure/pairing.hpp"
#include "measure/sources/untimed_traces.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

std::vector<Row*> perhaps_the_card(Verdict& verdict, const Baseline& baseline, const std::string& card,
                                   const Policy& policy) {
  std::vector<Row*> rows;
  const std::string recorded_on = value_of(baseline.environment, "gpu_uuid");
  if (recorded_on.empty() || recorded_on == card) return rows;
  for (Row& row : verdict.benchmarks) {
    if (row.status != Status::slower || row.effect != Effect::fail || !row.ratio ||
        *row.ratio - 1 >= 2 * row.tolerance)
      continue;
    const Entry& entry = baseline.benchmarks.at(row.name);
    const bool is_drift =
        has_drifted(entry.best_us * (1 + row.drift), entry.best_us, policy.limits(row.name, row.gpu));
    const bool is_tail = *row.ratio - 1 <= row.tolerance;
    if (!is_drift && !is_tail && !entry.cards.contains(card)) rows.push_back(&row);
  }
  return rows;
}

void put_down_to_the_card(Row& row, const std::string& evidence) {
  row.effect = Effect::pass;
  row.detectable = std::max(row.detectable, 2 * row.tolerance);
  row.add_note("this is another card than the baseline's, and " + evidence);
}

void pair_with_the_baselines_commit(Bench& bench, const Part& part, const Stored& stored,
                                    const std::vector<Row*>& rows, Policy policy, Conditions conditions,
                                    Verdict& notes) {
  const std::string commit = commit_of(bench.suite(), stored, notes);
  Bases bases{bench.suite(), {}};
  bases.prepare(part.program, commit);
  // The question is whether the code accounts for what the baseline allows, and no less.
  for (Override& item : policy.overrides) item.paired_tolerance.reset();
  policy.rules.clear();
  policy.budgets.clear();
  Selection selection;
  for (const Row* row : rows) selection.patterns.push_back(row->name);
  conditions.selected = [&](const std::string& name) { return selection.includes(name); };
  const Part suspects{part.program, subset_for(part.program, selection).value_or(part.subset)};
  const Verdict paired =
      pair_program(bench, suspects, {bases.of(part.program), selection, policy}, conditions).verdict;
  for (Row* row : rows) {
    const auto counterpart = std::ranges::find(paired.benchmarks, row->name, &Row::name);
    if (counterpart == paired.benchmarks.end() || !counterpart->ratio) continue;
    const std::string evidence = fmt::format("beside the baseline's commit it reads {}",
                                             format_change(counterpart->ratio.value_or(1)));
    if (counterpart->effect == Effect::pass) {
      put_down_to_the_card(*row, evidence);
      row->detectable = counterpart->detectable;
    } else {
      row->effect = counterpart->effect;
      row->add_note(evidence);
    }
  }
}

void judge_by_the_kernels(const Baseline& baseline, const Measurements& now, const std::vector<Row*>& rows) {
  for (Row* row : rows) {
    const std::optional<bool> same =
        launches_the_same(baseline.benchmarks.at(row->name).measured, now.at(row->name));
    if (!same) {
      row->effect = Effect::undecided;
      row->add_note("this is another card than the baseline's, and nothing says whether the code changed");
    } else if (*same) {
      put_down_to_the_card(*row, "its kernels and launches are the same");
    }
  }
}

void tell_the_card_from_the_code(Verdict& verdict, Bench& bench, const Part& part, const Stored& stored,
                                 const Baseline& baseline, const std::vector<Run>& runs, const Policy& policy,
                                 const Conditions& conditions) {
  const std::vector<Row*> rows = perhaps_the_card(verdict, baseline, bench.card().uuid(), policy);
  if (rows.empty()) return;

  Verdict notes;
  const std::string add_card = conditions.record_command + " --add-card";
  notes.add_step(Effect::pass, "So that this card is known next time: " + add_card);
  try {
    pair_with_the_baselines_commit(bench, part, stored, rows, policy, conditions, notes);
  } catch (const std::runtime_error& error) {
    notes.add_finding(Effect::pass,
                      fmt::format("The baseline's commit could not be paired with: {}", error.what()));
    judge_by_the_kernels(baseline, combine(runs), rows);
  }
  verdict.merge(std::move(notes));
  if (verdict.has(Status::slower, Effect::undecided)) {
    verdict.steps.insert(
        verdict.steps.begin(),
        {.effect = Effect::undecided,
         .note = "Fetch the baseline's commit, or check it out and take this card in: " + add_card});
  }
}

}  // namespace

Verdict judge_against_baseline(Bench& bench, const Part& part, const Conditions& conditions) {
  const Policy policy = read_policy_in(part.program.baselines);
  const Stored stored = find_baseline(part.program, bench.environment());
  ProgramSource source = bench.source(bench.suite(), part.program, policy);
  StoredTrial trial{source, part.subset, stored.baseline, policy, conditions.gpu};
  Verdict verdict = settle(trial, conditions, bench.surroundings(part.program));
  if (verdict.effect() == Effect::pass && bench.card().processes.value_or(0) != 0) {
    verdict.add_finding(Effect::pass, "Another process was using the GPU when this run began.");
  }
  if (!stored.baseline) return verdict;
  tell_the_card_from_the_code(verdict, bench, part, stored, *stored.baseline, trial.runs(), policy,
                              conditions);

  // A baseline holds no trace of such a program, but its commit can give one.
  Bases bases{bench.suite(), {}};
  std::optional<ProgramSource> recorded;
  add_traced_causes(verdict, trial.runs(), source, [&]() -> const ProgramSource* {
    Verdict unused;
    bases.prepare(part.program, commit_of(bench.suite(), stored, unused));
    const Program* counterpart = bases.of(part.program).find_program(part.program.name);
    return counterpart == nullptr ? nullptr
                                  : &recorded.emplace(bench.source(bases.of(part.program), *counterpart, {}));
  });
  return verdict;
}

}  // namespace kg::gate
