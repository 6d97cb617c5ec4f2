// A verdict keeps the first step that it is given for each effect, so each list here starts with the most
// helpful.
#include "judge/advice.hpp"

#include <algorithm>

namespace kg::gate {
namespace {

bool any_row_has(const Verdict& verdict, Effect effect, Why why) {
  const auto has_it = [&](const Item& row) { return row.effect == effect && row.has(why); };
  return std::ranges::any_of(verdict.benchmarks, has_it) || std::ranges::any_of(verdict.rules, has_it) ||
         std::ranges::any_of(verdict.budgets, has_it);
}

// The steps for a slowdown, for a benchmark that is gone, and for a counter that is worse than its reference.
struct Remedies {
  Reason slower;
  Reason gone;
  Reason worse_counter;
};

Remedies remedies_for(const Evidence& evidence) {
  const std::string& record = evidence.conditions.record_command;
  if (!evidence.has_a_base())
    return {
        {Why::fix_or_record, record}, {Why::restore_or_record, record}, {Why::keep_budget_or_record, record}};
  if (evidence.question != Question::base) {
    return {evidence.question == Question::shares ? Why::fix_before_updating : Why::fix_or_waive,
            Why::restore_or_filter, Why::keep_budget_or_waive};
  }
  const std::string record_program = record + ' ' + evidence.conditions.program;
  return {{Why::fix_waive_or_record, record_program},
          Why::restore_or_give_reason,
          evidence.baseline ? Reason{Why::keep_budget_or_record, record_program}
                            : Why::keep_budget_or_give_reason};
}

void advise_on_failures(Verdict& verdict, const Evidence& evidence) {
  const auto advise = [&](bool applies, const Reason& step) {
    if (applies) verdict.add_step(Effect::fail, step);
  };
  const Remedies remedies = remedies_for(evidence);
  advise(verdict.has(Status::error, Effect::fail), Why::fix_the_errors);
  advise(verdict.has(Status::slower, Effect::fail), remedies.slower);
  advise(verdict.has(Status::missing, Effect::fail) || verdict.has(Status::skipped, Effect::fail),
         remedies.gone);
  for (const BudgetRow& row : verdict.budgets)
    advise(row.effect == Effect::fail,
           row.is_relative ? remedies.worse_counter : Why::keep_or_change_the_budget);
  advise(std::ranges::count(verdict.rules, Effect::fail, &Item::effect) != 0, Why::restore_the_ratio);
}

void advise_on_undecided(Verdict& verdict, const Evidence& evidence, const Assessments& assessed) {
  const auto advise = [&](bool applies, const Reason& step) {
    if (applies) verdict.add_step(Effect::undecided, step);
  };
  const auto has = [&](Why why) { return any_row_has(verdict, Effect::undecided, why); };
  const std::string& record = evidence.conditions.record_command;
  const auto has_gaps = [](const std::optional<Assessment>& assessment) {
    return assessment && std::ranges::any_of(assessment->measured(), [](const auto& item) {
             return item.second.status == RunStatus::unmeasured && item.second.identity.is_traced();
           });
  };
  // These two come before what the findings advise, which would not help.
  if (has_gaps(assessed.base) || has_gaps(assessed.baseline)) {
    verdict.steps.insert(verdict.steps.begin(),
                         {.effect = Effect::undecided, .reasons = {Why::remove_the_gap}});
  } else if (has(Why::baseline_too_coarse)) {
    verdict.steps.insert(verdict.steps.begin(),
                         {.effect = Effect::undecided, .reasons = {Why::use_a_working_base}});
  }
  advise(has(Why::base_gave_an_error), Why::use_a_working_base);
  advise(has(Why::other_card_unknown_kernels), {Why::fetch_or_add_the_card, record});
  advise(has(Why::could_not_be_paired) || has(Why::guessed_commit_may_be_slower),
         {Why::fetch_or_record, record});
  advise(has(Why::counter_not_recorded), {Why::record_the_counters, record});  // No baseline changes a limit.
  for (const RuleRow& row : verdict.rules) advise(row.has(Why::environments_share), Why::change_the_limit);
  for (const BudgetRow& row : verdict.budgets)
    advise(row.has(Why::environments_share) && !row.is_relative, Why::change_the_limit);
  advise(has(Why::environments_share), {Why::accept_the_environments_share, record});
  advise(has(Why::software_changed_too),
         {Why::attribute_then_record, evidence.conditions.attribute_command, record});
  advise(has(Why::unrecorded_timer) || has(Why::unrecorded_thread_division),
         {Why::record_if_timed_as_meant, record});
  for (const BudgetRow& row : verdict.budgets)
    advise(!row.value && row.effect != Effect::pass, Why::remove_the_gap);
  advise(has(Why::ratio_undecided) || has(Why::counter_undecided), Why::settle_the_limit);
  advise(true, Why::measure_on_a_quiet_runner);
}

void advise_on_passes(Verdict& verdict, const Evidence& evidence, const Assessments& assessed) {
  const std::string& record = evidence.conditions.record_command;
  const auto is_stale = [](const Row& row) {
    return row.status == Status::faster && row.gated && row.reference == Reference::baseline;
  };
  if (!assessed.base && std::ranges::any_of(verdict.benchmarks, is_stale))
    verdict.add_finding(Effect::pass, Why::baseline_is_stale, {{Why::keep_the_gain, record}});
  const bool base_has_the_program = assessed.base && !assessed.base->reference()->benchmarks.empty();
  if (!base_has_the_program && verdict.has(Status::added, Effect::pass) && verdict.effect() == Effect::pass)
    verdict.add_finding(Effect::pass, Why::new_benchmarks_are_not_gated, {{Why::record_them, record}});
  for (const auto& [name, cause] : assessed.times_to_pair) {
    if (cause != Why::paired_on_another_card || !assessed.baseline) continue;
    const bool is_same_code = launches_the_same(assessed.baseline->entry(name)->measured,
                                                assessed.baseline->measured().at(name)) == true;
    verdict.add_step(Effect::pass,
                     {is_same_code ? Why::add_the_card : Why::add_the_card_with_a_reason, record});
  }
  if (evidence.question == Question::shares)
    verdict.add_step(Effect::pass, {Why::accept_the_environments_share, record});
}

}  // namespace

void add_advice(Verdict& verdict, const Evidence& evidence, const Assessments& assessed) {
  advise_on_failures(verdict, evidence);
  advise_on_undecided(verdict, evidence, assessed);
  advise_on_passes(verdict, evidence, assessed);
}

}  // namespace kg::gate
