#include "baselines/update.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "baselines/loosened_budgets.hpp"
#include "baselines/record.hpp"
#include "baselines/strictness.hpp"
#include "explain/explain.hpp"
#include "judge/budgets.hpp"
#include "judge/combine.hpp"
#include "judge/findings.hpp"
#include "judge/tolerances.hpp"
#include "model/counts.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

bool has_moved(const Row& row, const Entry& before, Entry measured, const Limits& limits,
               const UpdateRequest& request) {
  if (measured.measured.status == RunStatus::skipped) return before.measured.status != RunStatus::skipped;
  if (!row.ratio ||
      before.measured.counter("solver_iterations") != measured.measured.counter("solver_iterations"))
    return true;
  if (tail_has_grown(before.measured, measured.measured) && row.status == Status::slower) return true;
  // A row that is slower only by its drift has not moved.
  const double change = *row.ratio - 1;
  if (row.status != Status::ok && (row.status != Status::slower || std::abs(change) > row.tolerance))
    return true;
  // What only a pull request's tighter tolerance sees can be accepted too.
  if (!request.reason.empty() && limits.paired_tolerance && change > *limits.paired_tolerance) return true;
  // Such a gain is kept only if the kernels changed, because a fast card must not tighten the baseline.
  if (-change > limits.tolerance_in_pairs() && measured.measured.kernels != before.measured.kernels)
    return true;
  // Replace a noisy baseline if its uncertainty halves and the failure threshold does not rise.
  measured.cards = before.cards;
  return limits.gate_time && !is_precise(before.measured, limits) &&
         2 * uncertainty_us(measured.measured) < uncertainty_us(before.measured) &&
         slowest_passing_us(measured, limits) <= slowest_passing_us(before, limits);
}

// An entry takes today's counts, and any counter that a budget newly asks for. One that is its budget's
// reference stays until it has clearly moved, so that neither noise nor small steps move the bound.
void update_counters(Counters& next, const Counters& before, const Counters& today, const Limits& limits) {
  const bool was_traced =
      std::ranges::any_of(today, [](const auto& item) { return is_traced_count(item.first); });
  if (was_traced) std::erase_if(next, [](const auto& item) { return is_traced_count(item.first); });
  for (const auto& [counter, value] : today) {
    // An entry from before tails were measured gets its first.
    if (is_traced_count(counter) || counter == kTailCounter) next.emplace(counter, value);
  }
  for (const CounterBudget& budget : limits.budgets) {
    const std::string& counter = budget.counter;
    if (budget.limit || !today.contains(counter)) continue;
    const bool stays =
        before.contains(counter) &&
        std::abs(today.at(counter) - before.at(counter)) <=
            tolerance_of(budget, before.at(counter),
                         is_a_count(budget, {before.at(counter), today.at(counter)}), false, limits);
    next[counter] = (stays ? before : today).at(counter);
  }
}

// The entry that follows `before`, from runs on `card`.
Entry next_entry(const Row& row, const Entry& before, Entry measured, const Limits& limits,
                 const UpdateRequest& request, const std::string& card) {
  const Counters counters = measured.measured.counters;
  Entry next = std::move(measured);
  if (!has_moved(row, before, next, limits, request)) {
    // The kernels are today's, so that a later table of causes shows only what changed after today.
    Measured today = std::move(next.measured);
    next = {.measured = before.measured, .best_us = before.best_us, .cards = before.cards};
    if (today.kernels != before.measured.kernels) next.measured.spent_us = std::move(today.spent_us);
    next.measured.kernels = std::move(today.kernels);
    next.measured.identity = std::move(today.identity);
  } else if (row.ratio) {
    next.cards = cards_relative_to(card, before);
  }
  update_counters(next.measured.counters, before.measured.counters, counters, limits);
  if (!row.ratio) return next;
  next.best_us = std::min(next.best_us, before.best_us);
  const double time = median(next.measured.runs_us);
  if (request.accept_drift && has_drifted(time, next.best_us, limits)) next.best_us = round_for_storage(time);
  return next;
}

// A threshold a noise margin below a rule's measured ratio.
double proposed_threshold(double ratio, double margin) {
  // Cards of one model differ by more than one card's processes do.
  constexpr double kBetweenCards = 0.02;
  return std::floor(100 * (ratio - std::max(2 * margin, kBetweenCards * ratio))) / 100;
}

// An update leaves the policy alone, so no rule or limit stands in its way. Only a count that is lacking
// does.
void add_rules_and_budgets(Verdict& verdict, const Assessment& stored) {
  const auto is_unmet = [](RuleStatus status) {
    return status == RuleStatus::broken || status == RuleStatus::undecided;
  };
  for (const RuleRow& rule : stored.rules) {
    verdict.rules.push_back(rule);
    if (!rule.ratio || !is_unmet(rule.status)) continue;
    verdict
        .add_finding(Effect::pass, {Why::rule_no_longer_holds, rule.place, rule.name, *rule.ratio,
                                    proposed_threshold(*rule.ratio, rule.margin)})
        .for_reviewers = true;
  }
  for (BudgetRow row : stored.budgets) {
    if (row.value && !row.is_relative && is_unmet(row.status))
      verdict.add_finding(Effect::pass, {Why::limit_is_not_met, row.place, row.name}).for_reviewers = true;
    row.effect = !row.value && is_unmet(row.status) ? Effect::undecided : Effect::pass;
    if (row.effect != Effect::pass)
      verdict.add_step(row.effect, {Why::nothing_written, Reasons{Why::remove_the_gap}});
    verdict.budgets.push_back(std::move(row));
  }
}

// Entries that were not measured must not pass for measurements under the new driver.
void keep_their_environment(Baseline& baseline, const Baseline& old, const Conditions& conditions) {
  for (auto& [name, entry] : baseline.benchmarks) {
    if (conditions.selects(name)) continue;
    const Environment recorded_under = old.environment_of(entry);
    std::erase_if(entry.measured_under, [](const auto& item) { return item.first != "commit"; });
    if (software_differences(recorded_under, baseline.environment).empty()) continue;
    for (const char* key : {"driver_version", "toolkit_version"}) entry.measured_under[key] = "";
    for (const auto& [key, version] : software_in(recorded_under)) entry.measured_under[key] = version;
  }
}

void report_uncertainty(Verdict& verdict, const Assessment& stored) {
  std::size_t imprecise = 0;
  double worst = 0;
  for (const auto& [name, measured] : stored.measured()) {
    const Limits limits = stored.limits(name);
    if (!stored.benchmarks.contains(name) || is_precise(measured, limits)) continue;
    const double uncertainty = uncertainty_us(measured) / median(measured.runs_us);
    ++imprecise;
    worst = std::max(worst, uncertainty);
    if (uncertainty <= std::max(limits.must_see, 2 * limits.tolerance)) continue;
    verdict.add_finding(Effect::undecided, {Why::runs_spread_too_far, name, Percent{uncertainty}},
                        Reason{Why::nothing_written, Reasons{Why::record_on_a_quieter_runner}});
  }
  if (imprecise != 0)
    verdict.add_finding(Effect::pass,
                        {Why::runner_is_noisy, count_of(imprecise, "benchmark"), Percent{worst}});
}

class Updater {
 public:
  Updater(const Baseline& old, const Environment& environment, const Conditions& conditions,
          const UpdateRequest& request)
      : old_(old),
        request_(request),
        baseline_{.environment = environment, .benchmarks = old.benchmarks, .history = old.history},
        acceptance_(make_acceptance(environment, conditions.today, request.reason)) {}

  // Changes the row's entry, and says whether that is allowed. The first case that applies decides.
  Effect apply(Row& row, const Assessment& stored, Verdict& verdict) {
    const auto refuse = [&](Effect effect, Why remedy) {
      verdict.add_step(effect, {Why::nothing_written, Reasons{remedy}});
      return effect;
    };
    const Limits limits = stored.limits(row.name);
    const Measured* now =
        row.status == Status::missing && !row.new_us ? nullptr : &stored.measured().at(row.name);
    if (row.status == Status::error || (row.status == Status::skipped && !now->has_a_message()))
      return refuse(Effect::fail, Why::fix_errors_and_skips);
    if (row.status == Status::undecided && !row.new_us)
      return refuse(Effect::undecided,
                    now->identity.is_traced() ? Why::remove_the_gap : Why::retry_on_a_cool_card);
    if (row.ratio && !limits.gate_time) only_reported(row);
    if (row.gated && row.status == Status::slower) {
      const std::vector<std::string> throttling = new_throttling(stored.entry(row.name)->measured, *now);
      if (!throttling.empty()) row.add(Why::slower_but, Reasons{{Why::card_was_throttled, throttling}});
      row.disturbed = !throttling.empty();
    }
    // With a reason it is accepted, because a new driver may run the card at other clocks for good.
    if (row.disturbed && request_.reason.empty())
      return refuse(Effect::undecided, Why::retry_or_accept_the_clocks);

    const bool is_looser = replace_entry(row, now, limits);
    const Entry* after = now == nullptr ? nullptr : &baseline_.benchmarks.at(row.name);
    if (row.new_us && has_drifted(median(after->measured.runs_us), after->best_us, limits)) {
      row.add(Why::would_drift, Factor{median(after->measured.runs_us) / after->best_us},
              Percent{limits.drift_limit});
      verdict.steps.clear();  // a reason alone would not help
      return refuse(Effect::fail, Why::win_back_or_accept_drift);
    }

    // The new commit would hide it from all later pairs.
    const bool is_far_slower = limits.gate_pairs && !limits.gate_time && row.ratio > kFarMove;
    if ((!is_looser && !is_far_slower) || !request_.reason.empty()) return Effect::pass;
    row.add(Why::needs_a_reason);
    return refuse(Effect::fail, Why::add_a_reason);
  }

  // Nothing if the file would say the same.
  std::optional<Baseline> finish(const Conditions& conditions) {
    keep_their_environment(baseline_, old_, conditions);
    const bool same_setup =
        software_differences(old_.environment, baseline_.environment).empty() &&
        std::ranges::includes(software_in(old_.environment), software_in(baseline_.environment)) &&
        flag_differences(old_.environment, baseline_.environment).empty();

    if (same_setup && old_.benchmarks == baseline_.benchmarks)
      return std::nullopt;  // What was not measured keeps its commit, which later runs may pair it with.
    for (auto& [name, entry] : baseline_.benchmarks) {
      if (conditions.selects(name)) continue;
      const std::string commit = value_of(old_.environment_of(old_.benchmarks.at(name)), "commit");
      if (commit != value_of(baseline_.environment, "commit")) entry.measured_under["commit"] = commit;
    }
    baseline_.history.push_back(acceptance_);
    return baseline_;
  }

 private:
  // Returns whether the new entry lets more through than the old. `now` is null if the benchmark is gone.
  bool replace_entry(Row& row, const Measured* now, const Limits& limits) {
    const bool exists = now != nullptr;
    std::optional<Entry> before;
    if (const auto old = old_.benchmarks.find(row.name); old != old_.benchmarks.end())
      before = exists ? in_terms_of(old->second, now->identity) : old->second;
    const Entry* after = nullptr;
    if (exists) {
      Entry entry = make_entry(row.name, *now);
      after = &(baseline_.benchmarks[row.name] =
                    !before ? entry
                            : next_entry(row, *before, entry, limits, request_,
                                         value_of(baseline_.environment, "gpu_uuid")));
    } else {
      baseline_.benchmarks.erase(row.name);
    }

    const bool timed = after != nullptr && after->measured.status == RunStatus::timed;
    if (timed && (!before || before->measured.runs_us != after->measured.runs_us ||
                  before->best_us != after->best_us || tail_has_grown(before->measured, after->measured))) {
      acceptance_.times_us[row.name] = round_for_storage(median(after->measured.runs_us));
    } else if (!timed && before && before->measured.status == RunStatus::timed) {
      acceptance_.removed.push_back(row.name);
    }
    if (!before) return false;
    const Reasons worse_counters =
        exists ? loosened_counters(before->measured, after->measured, limits) : Reasons{};
    if (!worse_counters.empty()) acceptance_.counters_loosened.push_back(row.name);
    row.reasons.insert(row.reasons.end(), worse_counters.begin(), worse_counters.end());
    return !worse_counters.empty() || !loosening(*before, after, limits).empty();
  }

  const Baseline& old_;
  const UpdateRequest& request_;
  Baseline baseline_;
  Acceptance acceptance_;
};

}  // namespace

UpdatePlan plan_update(const std::optional<Baseline>& old, const std::vector<Run>& runs, const Policy& policy,
                       const Conditions& conditions, const UpdateRequest& request) {
  const Environment environment = common_environment(runs);
  const Evidence evidence{.baseline = old, .alone = {runs}};
  // No waiver is asked: it excuses a slowdown for a while, and does not make it the new normal.
  const Assessment stored{evidence.alone, old, {policy, conditions, {Design::Kind::fixed}}};
  UpdatePlan plan{.baseline = old.value_or(Baseline{})};
  Verdict verdict;
  add_setup(verdict, stored);
  if (conditions.selected) verdict.plan.push_back({.name = kOutsideTheFilter});
  if (const std::optional<Reason>& other = stored.other_hardware())
    verdict.add_finding(Effect::undecided, *other);
  add_rules_and_budgets(verdict, stored);
  Updater updater{plan.baseline, environment, conditions, request};
  for (const auto& [name, assessed] : stored.benchmarks) {
    Row& row = verdict.benchmarks.emplace_back(assessed);
    row.effect = updater.apply(row, stored, verdict);
  }
  report_uncertainty(verdict, stored);
  verdict.label(stored.terms().conditions.gpu, "");
  plan.verdict = explain(std::move(verdict), evidence);
  if (auto updated = updater.finish(conditions)) {
    plan.baseline = std::move(*updated);
    plan.changed = true;
  }
  return plan;
}

}  // namespace kg::gate
