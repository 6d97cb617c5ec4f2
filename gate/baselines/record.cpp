#include "baselines/record.hpp"

#include <algorithm>
#include <cmath>

#include "judge/combine.hpp"
#include "model/counts.hpp"
#include "model/error.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// What earlier runs have shown holds only for the same hardware, and for times that are taken alike.
void keep_best_times_and_cards(Baseline& baseline, const Baseline& previous, bool accept_drift) {
  if (!hardware_differences(previous.environment, baseline.environment).empty()) return;
  for (auto& [name, entry] : baseline.benchmarks) {
    const auto old = previous.benchmarks.find(name);
    if (old == previous.benchmarks.end()) continue;
    const Entry before = in_terms_of(old->second, entry.measured.identity);
    if (before.measured.status != RunStatus::timed || entry.measured.status != RunStatus::timed ||
        !timed_alike(before.measured.identity, entry.measured.identity))
      continue;
    if (!accept_drift) entry.best_us = std::min(entry.best_us, before.best_us);
    entry.cards = cards_relative_to(value_of(baseline.environment, "gpu_uuid"), before);
  }
}

}  // namespace

Entry make_entry(const std::string& name, const Measured& measured) {
  Entry entry{.measured = {.status = measured.status, .message = measured.message}};
  Measured& kept = entry.measured;
  kept.identity = measured.identity;
  // Only where it says more than the name. The kit's benchmarks all have the same settings.
  if (!measured.ambiguous && (!measured.source.empty() || kept.identity.full_name == name))
    kept.identity.full_name.clear();
  for (const auto& [counter, value] : measured.counters) {
    const bool is_exact = is_traced_count(counter) || value == std::round(value);
    kept.counters[counter] = is_exact ? value : round_for_storage(value);
  }
  kept.counters.erase("measuring_seconds");
  if (measured.status != RunStatus::timed) {
    kept.identity.mode.clear();
    return entry;
  }
  kept.runs_us = measured.runs_us;
  std::ranges::sort(kept.runs_us);
  std::ranges::transform(kept.runs_us, kept.runs_us.begin(), round_for_storage);
  kept.error_us = round_for_storage(measured.error_us);
  kept.kernels = measured.kernels;
  for (const auto& [part, time] : measured.spent_us) kept.spent_us[part] = round_for_storage(time);
  entry.best_us = round_for_storage(median(kept.runs_us));
  return entry;
}

std::map<std::string, double> cards_relative_to(const std::string& card, const Entry& entry) {
  const double own = entry.cards.contains(card) ? entry.cards.at(card) : 1;
  std::map<std::string, double> cards;
  for (const auto& [other, ratio] : entry.cards) cards[other] = round_for_storage(ratio / own);
  return cards;
}

Acceptance make_acceptance(const Environment& environment, const std::string& date,
                           const std::string& reason) {
  return {.date = date,
          .commit = value_of(environment, "commit"),
          .driver = value_of(environment, "driver_version"),
          .toolkit = value_of(environment, "toolkit_version"),
          .reason = reason};
}

Baseline record(const std::vector<Run>& runs, const std::optional<Baseline>& previous,
                const std::string& date, const std::string& reason, bool accept_drift) {
  Baseline baseline{.environment = common_environment(runs)};
  Acceptance acceptance = make_acceptance(baseline.environment, date, reason);
  for (const auto& [name, measured] : combine(runs)) {
    const Entry& entry = baseline.benchmarks[name] = make_entry(name, measured);
    if (measured.status == RunStatus::timed) acceptance.times_us[name] = entry.best_us;
  }
  if (previous) {
    baseline.history = previous->history;
    keep_best_times_and_cards(baseline, *previous, accept_drift);
    for (const auto& [name, entry] : previous->benchmarks) {
      if (entry.measured.status == RunStatus::timed && !acceptance.times_us.contains(name)) {
        acceptance.removed.push_back(name);
      }
      // No policy says here which way is worse, so the reason covers any change.
      if (!reason.empty() && baseline.benchmarks.contains(name) &&
          baseline.benchmarks.at(name).measured.counters != entry.measured.counters)
        acceptance.counters_loosened.push_back(name);
    }
  }
  if (baseline.history.empty() || baseline.history.back() != acceptance) {
    baseline.history.push_back(acceptance);
  }
  return baseline;
}

}  // namespace kg::gate
