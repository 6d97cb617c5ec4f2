#include "baselines/update.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "baselines/record.hpp"
#include "explain/causes.hpp"
#include "judge/budgets.hpp"
#include "judge/combine.hpp"
#include "judge/decision.hpp"
#include "judge/ratios.hpp"
#include "judge/tail.hpp"
#include "model/counts.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

double slowest_passing_us(const Entry& entry, const Limits& limits) {
  const double time = estimate(entry.measured.runs_us).mean;
  double slowest_card = 1;
  for (const auto& [card, ratio] : entry.cards) slowest_card = std::max(slowest_card, ratio);
  return slowest_card * (time + std::max(allowance_us(time, limits), blur_us(entry.measured)));
}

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
  // Runs that are much sharper replace blurred ones, unless they would let more through.
  measured.cards = before.cards;
  return limits.gate_time && !is_sharp(before.measured, limits) &&
         2 * blur_us(measured.measured) < blur_us(before.measured) &&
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
        before.contains(counter) && !counter_has_moved(budget, before.at(counter), today.at(counter), limits);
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

void propose_rule_changes(Verdict& verdict) {
  for (RuleRow& rule : verdict.rules) {
    if (rule.effect != Effect::pass && rule.ratio) {
      verdict
          .add_finding(
              Effect::pass,
              fmt::format(
                  R"({}: the rule "{}" no longer holds, at {:.3f}. If that is expected, set "at_least" to {} and add a reason.)",
                  rule.place, rule.name, *rule.ratio, proposed_threshold(*rule.ratio, rule.margin)))
          .for_reviewers = true;
    }
    rule.effect = Effect::pass;  // an update leaves the policy alone
  }
}

// Only a count that could not be taken stands in the way. A limit is the policy's, which an update leaves
// alone.
void settle_budgets(Verdict& verdict) {
  for (BudgetRow& row : verdict.budgets) {
    if (row.value && !row.is_relative && row.effect != Effect::pass) {
      verdict
          .add_finding(Effect::pass,
                       fmt::format("{}: the limit on {} is not met, and no baseline changes that.", row.place,
                                   row.name))
          .for_reviewers = true;
    }
    if (row.value) row.effect = Effect::pass;
    if (row.effect != Effect::pass)
      verdict.add_step(row.effect,
                       "Nothing was written. Remove what keeps it from being counted, which is named above.");
  }
}

// Entries that were not measured must not pass for measurements under the new driver.
void keep_their_environment(Baseline& baseline, const Baseline& old, const Conditions& conditions) {
  for (auto& [name, entry] : baseline.benchmarks) {
    if (conditions.selects(name)) continue;
    const Environment recorded_under = old.environment_of(entry);
    entry.measured_under.clear();
    if (software_differences(recorded_under, baseline.environment).empty()) continue;
    for (const char* key : {"driver_version", "toolkit_version"}) entry.measured_under[key] = "";
    for (const auto& [key, version] : software_in(recorded_under)) entry.measured_under[key] = version;
  }
}

void report_blur(Verdict& verdict, const Measurements& measurements, const Policy& policy,
                 const Conditions& conditions) {
  std::size_t blurred = 0;
  double worst = 0;
  for (const auto& [name, measured] : measurements) {
    const Limits limits = policy.limits(name, conditions.gpu);
    if (!conditions.selects(name) || is_sharp(measured, limits)) continue;
    const double blur = blur_us(measured) / median(measured.runs_us);
    ++blurred;
    worst = std::max(worst, blur);
    if (blur <= std::max(limits.must_see, 2 * limits.tolerance)) continue;
    verdict.add_finding(
        Effect::undecided,
        fmt::format("The runs of {} spread so far that a slowdown of {} would hide in them.", name,
                    format_percent(blur)),
        R"(Nothing was written. Record on a quieter runner, or if the host decides that time, give it "gate": "ratio".)");
  }
  if (blurred == 0) return;
  verdict.add_finding(
      Effect::pass,
      fmt::format(
          "This runner is noisy: the baselines of {} will see less than their tolerance, the worst {}.",
          count_of(blurred, "benchmark"), format_percent(worst)));
}

class Updater {
 public:
  Updater(const Baseline& old, const Environment& environment, const Conditions& conditions,
          const UpdateRequest& request)
      : old_(old),
        request_(request),
        baseline_{.environment = environment, .benchmarks = old.benchmarks, .history = old.history},
        acceptance_(make_acceptance(environment, conditions.today, request.reason)) {}

  // Changes the row's entry, and makes the row's effect say whether that is allowed.
  void apply(Row& row, const Measurements& measurements, const Limits& limits, Verdict& verdict) {
    const auto measured = measurements.find(row.name);
    const bool exists = measured != measurements.end();
    if (row.status == Status::error ||
        (exists && row.status == Status::skipped && measured->second.message.empty())) {
      verdict.add_step(
          Effect::fail,
          "Nothing was written. Fix the benchmarks that ended in an error or skipped without a reason.");
      return;
    }
    row.effect = Effect::pass;
    std::optional<Entry> before;
    if (const auto old = old_.benchmarks.find(row.name); old != old_.benchmarks.end())
      before = exists ? in_terms_of(old->second, measured->second.identity) : old->second;
    const Entry* after = nullptr;
    if (exists) {
      Entry entry = make_entry(row.name, measured->second);
      after = &(baseline_.benchmarks[row.name] =
                    !before ? entry
                            : next_entry(row, *before, entry, limits, request_,
                                         value_of(baseline_.environment, "gpu_uuid")));
    } else {
      baseline_.benchmarks.erase(row.name);
    }

    const bool timed = after != nullptr && after->measured.status == RunStatus::timed;
    if (timed && (!before || before->measured.runs_us != after->measured.runs_us ||
                  before->best_us != after->best_us)) {
      acceptance_.times_us[row.name] = round_for_storage(median(after->measured.runs_us));
    } else if (!timed && before && before->measured.status == RunStatus::timed) {
      acceptance_.removed.push_back(row.name);
    }
    const std::string worse_counters =
        !before || after == nullptr ? "" : loosened_counters(before->measured, after->measured, limits);
    if (!worse_counters.empty()) acceptance_.counters_loosened.push_back(row.name);
    row.add_note(worse_counters);
    if (timed && has_drifted(median(after->measured.runs_us), after->best_us, limits)) {
      row.effect = Effect::fail;
      row.add_note(fmt::format("it would be {} from its best accepted time, past the limit of {}",
                               format_change(median(after->measured.runs_us) / after->best_us),
                               format_percent(limits.drift_limit)));
      verdict.steps.insert(
          verdict.steps.begin(),
          {.effect = Effect::fail,
           .note = "Nothing was written. Win the time back, or add --accept-drift --reason '...'"});
    } else if (before && request_.reason.empty() &&
               !(worse_counters + loosening(*before, after, limits)).empty()) {
      row.effect = Effect::fail;
      row.add_note("needs a reason");
      verdict.add_step(Effect::fail,
                       "Nothing was written. To accept what is slower or gone, add --reason '...'");
    }
  }

  // Nothing if the file would say the same.
  std::optional<Baseline> finish(const Conditions& conditions) {
    keep_their_environment(baseline_, old_, conditions);
    const bool same_setup =
        software_differences(old_.environment, baseline_.environment).empty() &&
        std::ranges::includes(software_in(old_.environment), software_in(baseline_.environment)) &&
        flag_differences(old_.environment, baseline_.environment).empty();

    if (same_setup && old_.benchmarks == baseline_.benchmarks) return std::nullopt;
    baseline_.history.push_back(acceptance_);
    return baseline_;
  }

 private:
  const Baseline& old_;
  const UpdateRequest& request_;
  Baseline baseline_;
  Acceptance acceptance_;
};

}  // namespace

bool is_sharp(const Measured& measured, const Limits& limits) {
  return measured.status != RunStatus::timed || !limits.gate_time ||
         blur_us(measured) <= allowance_us(median(measured.runs_us), limits);
}

std::string loosening(const Entry& recorded, const Entry* after, const Limits& limits) {
  if (recorded.measured.status != RunStatus::timed) return "";
  if (after == nullptr || after->measured.status != RunStatus::timed) return "its baseline is removed";
  const Identity& was = recorded.measured.identity;
  const Identity& now = after->measured.identity;
  if ((!was.mode.empty() && was.mode != now.mode) || (!was.timer.empty() && was.timer != now.timer))
    return fmt::format("it is timed {}, no longer {}", describe_timing(now), describe_timing(was));
  const Entry before = in_terms_of(recorded, now);
  if (!limits.gate_time) return "";
  if (before.measured.runs_us == after->measured.runs_us &&
      clock_slack(after->measured, before.measured).slower > 1) {
    return "its recorded clocks are raised, which excuses a slower time";
  }
  if (slowest_passing_us(*after, limits) > slowest_passing_us(before, limits)) {
    return fmt::format(
        "its baseline goes from {} to {}, and passes up to {} more",
        format_time(median(before.measured.runs_us)), format_time(median(after->measured.runs_us)),
        format_percent(slowest_passing_us(*after, limits) / slowest_passing_us(before, limits) - 1));
  }
  if (tail_has_grown(before.measured, after->measured)) {
    return fmt::format("its mean goes from {:.2f} to {:.2f} times its median",
                       before.measured.counter(kTailCounter), after->measured.counter(kTailCounter));
  }
  if (after->best_us > before.best_us) {
    return fmt::format("its best time is reset from {} to {}", format_time(before.best_us),
                       format_time(after->best_us));
  }
  return "";
}

UpdatePlan plan_update(const std::optional<Baseline>& old, const std::vector<Run>& runs, const Policy& policy,
                       Conditions conditions, const UpdateRequest& request) {
  const Environment environment = common_environment(runs);
  if (conditions.gpu.empty()) conditions.gpu = gpu_key(environment);
  conditions.card_has_baselines = true;
  conditions.recording = true;
  conditions.budget = {.runs = runs.size(), .spent = true};
  conditions.record_command.clear();
  // A waiver excuses a slowdown for a while. It does not make it the new normal.
  Policy without_waivers = policy;
  without_waivers.waivers.clear();
  UpdatePlan plan{.baseline = old.value_or(Baseline{}),
                  .verdict = judge(runs, StoredReference{old}, without_waivers, conditions)};
  Verdict& verdict = plan.verdict;
  verdict.steps.clear();
  propose_rule_changes(verdict);
  settle_budgets(verdict);

  const Measurements measurements = combine(runs);
  Updater updater{plan.baseline, environment, conditions, request};
  for (Row& row : verdict.benchmarks) {
    // With a reason it is accepted, because a new driver may run the card at other clocks for good.
    if (row.status == Status::undecided && !row.new_us) {
      const bool is_traced =
          measurements.contains(row.name) && measurements.at(row.name).identity.is_traced();
      verdict.add_step(Effect::undecided,
                       is_traced ? "Nothing was written. Remove what keeps it from being traced."
                                 : "Nothing was written. Try again when the card is cool and idle.");
    } else if (row.disturbed && request.reason.empty()) {
      verdict.add_step(Effect::undecided,
                       "Nothing was written. Try again when the card is cool and idle, or accept its other "
                       "clocks with --reason '...'");
    } else {
      updater.apply(row, measurements, policy.limits(row.name, conditions.gpu), verdict);
    }
  }
  report_blur(verdict, measurements, policy, conditions);
  if (auto updated = updater.finish(conditions)) {
    plan.baseline = std::move(*updated);
    plan.changed = true;
  }
  return plan;
}

}  // namespace kg::gate
