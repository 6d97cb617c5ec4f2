#include "measure/against_base.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "builds/environment.hpp"
#include "formats/comparison.hpp"
#include "judge/budgets.hpp"
#include "judge/reasons.hpp"
#include "judge/without_base.hpp"
#include "measure/against_baseline.hpp"
#include "measure/pairing.hpp"
#include "store/verdicts.hpp"

namespace kg::gate {
namespace {

std::optional<Baseline> baseline_for(const Bench& bench, const Program& program) {
  std::optional<Baseline> baseline = find_baseline(program, bench.environment()).baseline;
  if (baseline && !hardware_differences(baseline->environment, bench.environment()).empty()) baseline.reset();
  return baseline;
}

// Where the base gave no time, nothing else may make the program pass.
Verdict judge_without_the_base(Bench& bench, const Part& part, Conditions conditions) {
  conditions.card_has_baselines = false;
  Verdict verdict = judge_against_baseline(bench, part, conditions);
  hold_to_paired_tolerance(verdict, read_policy_in(part.program.baselines), conditions.gpu);
  return verdict;
}

// The other benchmarks keep their pairs.
void judge_base_errors_by_the_baseline(Verdict& verdict, Bench& bench, const Part& part,
                                       Conditions conditions) {
  Selection selection;
  std::map<std::string, Row*> rows;
  for (Row& row : verdict.benchmarks) {
    if (!row.base_failed) continue;
    rows[row.name] = &row;
    selection.patterns.push_back(row.name);
  }
  if (rows.empty() || !baseline_for(bench, part.program)) return;
  conditions.selected = [&](const std::string& name) { return rows.contains(name); };
  Verdict stored = judge_without_the_base(
      bench, {part.program, subset_for(part.program, selection).value_or(part.subset)}, conditions);
  for (Row& row : stored.benchmarks) {
    row.add_note("against its baseline, because " + rows.at(row.name)->note);
    *rows.at(row.name) = row;
  }
  std::erase_if(verdict.budgets, [&](const BudgetRow& row) { return rows.contains(row.benchmark); });
  verdict.budgets.insert(verdict.budgets.end(), stored.budgets.begin(), stored.budgets.end());
}

// What the pairs' runs say of the baseline, at no further cost.
Verdict glance_at(const std::optional<Baseline>& baseline, std::vector<Run> runs, const Policy& policy,
                  Conditions conditions) {
  Names{baseline}.apply(runs);
  conditions.budget = {.runs = runs.size(), .spent = true};
  return judge(runs, StoredReference{baseline}, policy, conditions);
}

void note_moved_baseline(Verdict& verdict, const Verdict& stored) {
  std::vector<std::string> names;
  for (const Row& row : stored.benchmarks) {
    const auto paired = std::ranges::find(verdict.benchmarks, row.name, &Row::name);
    if (row.status == Status::slower && row.gated && paired != verdict.benchmarks.end() &&
        paired->status == Status::ok)
      names.push_back(row.name);
  }
  if (names.empty()) return;
  verdict.add_finding(
      Effect::pass,
      fmt::format(
          "As fast as the base but slower than the baseline, so the runner or the base has moved: {}.",
          shortened(join(names), 600)));
}

// Each benchmark keeps the worse of its two rows. The rules are the baseline's side's, which excuses none.
void add_baselines_verdict(Verdict& verdict, Verdict stored) {
  std::erase_if(stored.benchmarks, [](const Row& row) { return row.effect == Effect::pass; });
  std::erase_if(stored.benchmarks, [&](const Row& row) {
    const auto paired = std::ranges::find(verdict.benchmarks, row.name, &Row::name);
    if (paired == verdict.benchmarks.end()) return false;
    if (paired->effect <= row.effect) return true;
    verdict.benchmarks.erase(paired);
    return false;
  });
  for (Row& row : stored.benchmarks) row.add_note("against its baseline, which this change edits");
  // The pairs have judged every limit.
  std::erase_if(stored.budgets,
                [](const BudgetRow& row) { return row.effect == Effect::pass || !row.is_relative; });
  for (BudgetRow& row : stored.budgets) {
    row.add_note("against its baseline, which this change edits");
    std::erase_if(verdict.budgets, [&](const BudgetRow& paired) {
      return paired.name == row.name && paired.is_relative && paired.effect >= row.effect;
    });
  }
  verdict.rules.clear();
  stored.setups.clear();
  if (verdict.effect() == Effect::pass) verdict.steps.clear();
  verdict.merge(std::move(stored));
}

// The review has named a folder that cannot be read. Then every reason is a new one.
BaselineFolder baselines_of_base(const Suite& base, const Program& program) {
  const Program* counterpart = base.find_program(program.name);
  try {
    return counterpart == nullptr ? BaselineFolder{}
                                  : parse_folder(read_folder(counterpart->baselines), "the base's ");
  } catch (const InputError&) {
    return {};
  }
}

bool compared_nothing(const Verdict& verdict) {
  const auto& rows = verdict.benchmarks;
  return std::ranges::none_of(rows, [](const Row& row) { return row.ratio.has_value(); }) &&
         std::ranges::count(rows, Status::missing, &Row::status) != 0;
}

}  // namespace

BaseJudge::BaseJudge(const Suite& suite, Comparison comparison) : comparison_(std::move(comparison)) {
  if (comparison_.base_build.empty()) return;
  held_.emplace(comparison_.cache_name);
  base_ = read_base_suite(comparison_.base_build, suite);
}

bool BaseJudge::needs_no_run(const Program& program) const {
  return comparison_.unchanged_programs.contains(program.name) &&
         !comparison_.edited_programs.contains(program.name);
}

Verdict BaseJudge::judge(Bench& bench, const Part& part, const Selection& selection) const {
  const Conditions conditions = bench.conditions(selection);
  if (!base_ || !held_) return judge_without_the_base(bench, part, conditions);
  if (comparison_.unchanged_programs.contains(part.program.name) && baseline_for(bench, part.program)) {
    return judge_against_baseline(bench, part, conditions);
  }
  try {
    return judge_pairs(bench, *base_, part, selection);
  } catch (const IsolationError&) {
    held_->forget();  // it may have kept what it read
    throw;
  } catch (const BaseFailed& failure) {
    Verdict verdict = judge_without_the_base(bench, part, conditions);
    verdict
        .add_finding(Effect::pass, fmt::format("The base cannot judge {}, so its baseline does. {}",
                                               part.program.name, failure.what()))
        .for_reviewers = true;
    return verdict;
  }
}

Verdict BaseJudge::judge_pairs(Bench& bench, const Suite& base, const Part& part,
                               const Selection& selection) const {
  const Program& program = part.program;
  const Conditions conditions = bench.conditions(selection);
  Conditions in_pairs = conditions;
  in_pairs.suite_size = comparison_.suite_size;
  const std::filesystem::path isolation = RunFiles{bench.suite()}.isolation();
  bench.set_isolation(base, parse_isolation(read_file(isolation), isolation));
  const Policy policy = read_policy_in(program.baselines);
  auto [verdict, runs] = pair_program(bench, part, {base, selection, policy}, in_pairs);
  judge_base_errors_by_the_baseline(verdict, bench, part, conditions);

  const std::optional<Baseline> baseline = baseline_for(bench, program);
  const bool is_edited = comparison_.edited_programs.contains(program.name);
  if (is_edited) {
    accept_recorded_changes(verdict, baselines_of_base(base, program),
                            parse_folder(read_folder(program.baselines), ""), program.name, conditions.gpu);
  }
  if (verdict.effect() == Effect::fail && !verdict.has(Status::error, Effect::fail) &&
      verdict.has(Status::slower, Effect::fail)) {
    verdict.steps = {
        {.effect = Effect::fail,
         .note = fmt::format("Fix the slowdown, waive it in the policy, or accept it: {} {} --reason '...'",
                             conditions.record_command, program.name)}};
  } else if (verdict.has(Status::missing, Effect::fail) || verdict.has(Status::skipped, Effect::fail)) {
    verdict.steps = {
        {.effect = Effect::fail,
         .note =
             R"(Restore the benchmark, or say why it goes: update with --reason, or add to "reasons" in the policy.)"}};
  }
  advise_on_budgets(verdict,
                    baseline ? fmt::format("{} {} --reason '...'", conditions.record_command, program.name)
                             : R"(add to "reasons" in the policy.)");
  if (is_edited && baseline) {
    add_baselines_verdict(verdict, judge_against_baseline(bench, part, conditions));
    return verdict;
  }
  const Verdict stored = glance_at(baseline, runs, policy, conditions);
  if (is_edited) verdict.rules = stored.rules;
  note_moved_baseline(verdict, stored);
  if (!baseline && base.find_program(program.name) != nullptr) {
    verdict.add_finding(
        Effect::pass,
        "This card has no baseline, so the base alone decided. To record one: " + conditions.record_command);
  }
  if (verdict.effect() == Effect::pass && compared_nothing(verdict)) {
    verdict.add_finding(
        Effect::undecided,
        fmt::format(
            "No time of {} was compared: it has none of the base's benchmarks, timed in the same way.",
            program.name),
        fmt::format("Record them, so that they are gated: {} {} --reason '...'", conditions.record_command,
                    program.name));
  }
  return verdict;
}

}  // namespace kg::gate
