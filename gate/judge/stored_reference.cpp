#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include "explain/causes.hpp"
#include "judge/budgets.hpp"
#include "judge/reference.hpp"
#include "judge/tail.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

void add_history(Row& row, const Baseline& baseline, const Entry& entry, const Limits& limits) {
  for (const Acceptance& acceptance : baseline.history) {
    if (const auto time = acceptance.times_us.find(row.name); time != acceptance.times_us.end()) {
      row.history.push_back({acceptance.date, acceptance.driver, acceptance.reason, time->second});
    }
  }
  const double accepted = median(entry.measured.runs_us);
  row.drift = accepted / entry.best_us - 1;
  // Code that has won the time back is not at fault for the file.
  if (has_drifted(std::min(accepted, row.new_us.value_or(accepted)), entry.best_us, limits)) {
    row.status = Status::slower;
    row.effect = Effect::fail;
    row.add_note(
        fmt::format("accepted steps have drifted {} from the best time, {}; accept that with --accept-drift",
                    format_percent(row.drift), format_time(entry.best_us)));
  } else if (limits.gate_time && row.drift > row.tolerance) {
    row.add_note(fmt::format("{} above its best accepted time", format_percent(row.drift)));
  }
}

// A card that has been taken in is held to its own time. Any other may lie anywhere among those.
void add_cards(Slack& slack, const Entry& entry, const std::string& card) {
  if (entry.cards.empty()) return;
  const auto [fastest, slowest] = std::ranges::minmax(entry.cards | std::views::values);
  const bool is_known = entry.cards.contains(card);
  slack.slower *= is_known ? entry.cards.at(card) : slowest;
  slack.faster /= is_known ? entry.cards.at(card) : fastest;
  slack.cause +=
      (slack.cause.empty() ? "" : "; ") +
      (is_known ? fmt::format("this card's own time is {} from the baseline's",
                              format_change(entry.cards.at(card)))
                : fmt::format("cards of this model differ by {}", format_percent(slowest / fastest - 1)));
}

// What else than the code may be to blame, or "".
std::string other_software(const Environment& before, const Environment& now) {
  std::vector<std::string> names;
  for (const std::string& change : software_differences(before, now)) {
    const std::string name = change.substr(0, change.find("_version"));
    names.push_back(name == "driver" || name == "toolkit" ? "the driver or toolkit" : name);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names.empty() ? "" : join(names, " and ") + " changed too";
}

// A change that may lie in how the time was taken, which the baseline does not record; or "".
std::string unrecorded_timing(const Row& row, const Identity& before, const Identity& now,
                              const Limits& limits) {
  if (row.status == Status::faster && before.timer.empty() && !now.timer.empty() &&
      now.timer != kDefaultTimer)
    return "the baseline does not say whether its timer was " + now.timer + " too";
  if (before.divided_by_threads || !now.divided_by_threads) return "";
  const double factor = *now.divided_by_threads ? 1 / now.threads : now.threads;
  if (std::abs(row.ratio.value_or(1) / factor - 1) > limits.must_see || row.status == Status::ok) return "";
  return "Google Benchmark 1.9 stopped dividing by the threads, and the baseline does not say which version "
         "it is from";
}

void doubt(Item& item, const std::string& why) {
  if (why.empty()) return;
  item.effect = Effect::undecided;
  item.add_note(why);
}

}  // namespace

void StoredReference::judge_time(Row& row, const Entry& entry, const Measured& measured, const Limits& limits,
                                 const Environment& now, const Conditions& conditions) const {
  Slack slack = clock_slack(entry.measured, measured);
  add_cards(slack, entry, value_of(now, "gpu_uuid"));
  fill_row(row, decide(entry.measured, measured, limits, conditions, slack));
  judge_tail(row, entry.measured, measured, conditions);
  if (!limits.gate_time) only_report(row);
  if (row.status == Status::faster && entry.measured.identity.mode.empty() &&
      measured.identity.mode == kHostTime && row.ratio < 0.5) {
    row.add_note(
        "the baseline does not say how it was timed; if that was by manual time, this is only the launch");
  }
  explain(row, entry.measured, measured);
  if (row.status == Status::slower && row.gated) {
    const std::string brakes = new_brakes(entry.measured, measured);
    blame_runner(row, brakes.empty() ? conditions.disturbance : brakes);
    if (!row.disturbed) doubt(row, other_software(baseline_->environment_of(entry), now));
  }
  doubt(row, unrecorded_timing(row, entry.measured.identity, measured.identity, limits));
  add_history(row, *baseline_, entry, limits);
  if (!row.gated) {
    row.effect = Effect::pass;
    row.causes.clear();
  }
}

void StoredReference::excuse(RuleRow& row, const RatioRule& rule, const std::vector<Run>& runs,
                             const Limits& /*limits*/, const Conditions& /*conditions*/) const {
  if (row.effect != Effect::fail || baseline_ == nullptr || !baseline_->benchmarks.contains(rule.benchmark))
    return;
  const Environment recorded_under = baseline_->environment_of(baseline_->benchmarks.at(rule.benchmark));
  doubt(row, other_software(recorded_under, runs.front().environment));
}

void StoredReference::excuse(BudgetRow& row, const Entry& entry, const Environment& now) const {
  if (row.status == RuleStatus::missing) row.add_note("the baseline has not recorded it");
  if (row.effect == Effect::fail) doubt(row, other_software(baseline_->environment_of(entry), now));
}

std::string StoredReference::absence(const Entry& entry) const {
  const std::string& program = entry.measured.identity.program;
  return fmt::format("it is in the baseline{}, but did not run",
                     program.empty() ? "" : " of the program " + program);
}

void StoredReference::advise(Verdict& verdict, const Conditions& conditions) const {
  const std::string accept = "accept it: " + conditions.record_command + " --reason '...'";
  if (verdict.has(Status::slower, Effect::fail))
    verdict.add_step(Effect::fail, "Fix the slowdown, or " + accept);
  if (verdict.has(Status::missing, Effect::fail) || verdict.has(Status::skipped, Effect::fail)) {
    verdict.add_step(Effect::fail, "Restore the benchmark, or " + accept);
  }
  advise_on_budgets(verdict, conditions.record_command + " --reason '...'");
  if (std::ranges::count(verdict.budgets, RuleStatus::missing, &BudgetRow::status) != 0)
    verdict.add_step(Effect::undecided, "Record what the budgets ask for: " + conditions.record_command);
  const auto is_excused = [](const auto& rule) {
    return rule.status == RuleStatus::broken && rule.effect == Effect::undecided;
  };
  if (verdict.has(Status::slower, Effect::undecided) || std::ranges::any_of(verdict.rules, is_excused) ||
      std::ranges::any_of(verdict.budgets, is_excused)) {
    verdict.add_step(Effect::undecided,
                     fmt::format("Tell the new software's share from the code's with {}, then {}",
                                 conditions.attribute_command, accept));
  }
  if (conditions.record_command.empty()) return;
  if (verdict.has(Status::faster, Effect::undecided))
    verdict.add_step(Effect::undecided,
                     "If it is timed as you mean it, record it: " + conditions.record_command);
  const auto is_stale = [](const Row& row) { return row.status == Status::faster && row.gated; };
  if (std::ranges::any_of(verdict.benchmarks, is_stale)) {
    verdict.add_finding(Effect::pass,
                        "The baseline is stale: it would let the faster benchmarks slow down again unseen.",
                        "Keep the gain: " + conditions.record_command);
  }
  if (verdict.has(Status::added, Effect::pass) && verdict.effect() == Effect::pass) {
    verdict.add_finding(Effect::pass, "New benchmarks are not gated until they have a baseline.",
                        "Record them: " + conditions.record_command);
  }
}

}  // namespace kg::gate
