#include "measure/pairing/slices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "model/statistics.hpp"
#include "stats/sequential.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

// Makes the base's time that which the slices say it had, beside the changed side's.
void apply_ratios(Pair<Run>& runs, const Ratios& ratios) {
  for (auto& [name, base] : runs.base.benchmarks) {
    const auto changed = runs.changed.benchmarks.find(name);
    if (!ratios.contains(name) || changed == runs.changed.benchmarks.end() ||
        runs.base.benchmarks.contains(numbered(name, 2)))
      continue;
    if (!base.runs_us.empty() && !changed->second.runs_us.empty())
      base.runs_us.front() = changed->second.runs_us.front() / ratios.at(name);
  }
}

// The benchmarks that both sides timed, but not side by side, because their orders differ.
Pair<Subset> never_met(const Pair<Run>& runs, const std::vector<std::string>& names, const Ratios& ratios) {
  Pair<Subset> subsets;
  for (const std::string& name : names) {
    const Measured* base = runs.base.timed(name);
    const Measured* changed = runs.changed.timed(name);
    if (ratios.contains(name) || base == nullptr || changed == nullptr) continue;
    subsets.base.insert(base->identity.full_name);
    subsets.changed.insert(changed->identity.full_name);
  }
  return subsets;
}

void add_errors(Run& run, const Run& other) {
  for (const auto& [name, measured] : other.benchmarks) {
    if (measured.status == RunStatus::error)
      run.benchmarks[name].end_with(RunStatus::error, measured.message);
  }
}

bool tells_of_no_room(const std::string& text) {
  return std::ranges::any_of(std::array{"out of memory", "MemoryAllocation", "DevicesUnavailable",
                                        "busy or unavailable", "bad_alloc", "ALLOC_FAILED"},
                             [&](const char* words) { return text.find(words) != std::string::npos; });
}

RunStatuses statuses_of(const Run& run) {
  RunStatuses statuses;
  for (const auto& [name, measured] : run.benchmarks) statuses[name] = measured.status;
  return statuses;
}

RunStatuses without_room(const Run& run) {
  RunStatuses statuses;
  for (const auto& [name, measured] : run.benchmarks) {
    if (tells_of_no_room(measured.message) ||
        (measured.status == RunStatus::skipped && measured.message.find("memory") != std::string::npos))
      statuses[name] = measured.status;
  }
  return statuses;
}

bool ended_alike(const Pair<Run>& one, const Pair<Run>& other) {
  return statuses_of(one.base) == statuses_of(other.base) &&
         statuses_of(one.changed) == statuses_of(other.changed);
}

}  // namespace

SlicedPairs::Players::Players(SlicedPairs& pairs, Pair<Subset> wanted, bool is_led_by_base)
    : subsets(std::move(wanted)),
      base_leads(is_led_by_base),
      first(pairs.start(subsets, base_leads)),
      second(pairs.start(subsets, !base_leads)) {}

SlicedPairs::SlicedPairs(ProgramSource& base, ProgramSource& changed, std::vector<std::string> order,
                         Tolerances tolerance_of, unsigned seed)
    : base_(base),
      changed_(changed),
      tolerance_of_(std::move(tolerance_of)),
      one_at_a_time_(base, changed, seed),
      coin_(seed),
      order_(std::move(order)) {
  // Python takes seconds to start, and the slices of a pair far less.
  constexpr unsigned kMostPairs = kRunsToConfirm - kLooks.front();
  const auto is_python = [](const std::string& word) {
    return matches("*python*", word) || matches("*pytest*", word);
  };
  if (changed.placement().survey || std::ranges::any_of(changed.program().command, is_python))
    most_at_once_ = std::clamp(core_count() / 2, 1U, kMostPairs);
}

Pair<Run> SlicedPairs::measure(const Pair<Subset>& subsets) {
  if (obstacle_) return one_at_a_time_.measure(subsets);
  std::optional<Pair<Run>> sliced;
  try {
    sliced = measure_in_slices(subsets);
  } catch (const Stop& stop) {
    if (!tells_of_no_room(stop.what())) throw;
  }
  if (sliced && had_room(*sliced)) return *sliced;
  dismiss();
  if (std::exchange(most_at_once_, 1) > 1) return measure(subsets);

  // Only a process alone shows whether the other one took the room.
  Pair<Run> alone = one_at_a_time_.measure(subsets);
  if (sliced && ended_alike(*sliced, alone)) {
    too_large_.base.merge(without_room(sliced->base));
    too_large_.changed.merge(without_room(sliced->changed));
    return *sliced;
  }
  obstacle_ = Why::no_room_for_two;
  return alone;
}

bool SlicedPairs::had_room(const Pair<Run>& runs) const {
  return std::ranges::includes(too_large_.base, without_room(runs.base)) &&
         std::ranges::includes(too_large_.changed, without_room(runs.changed));
}

std::optional<double> SlicedPairs::error_inside_a_pair(const std::string& name) const {
  if (obstacle_ || !errors_.contains(name)) return std::nullopt;
  return median(errors_.at(name));
}

Pair<Run> SlicedPairs::measure_in_slices(const Pair<Subset>& subsets) {
  Ratios ratios;
  Pair<Run> runs = run_pair(subsets, ratios);
  // Each further pair brings at least one of them together, unless a program runs more than it is asked for.
  for (std::size_t met = 0; met < ratios.size();) {
    met = ratios.size();
    const Pair<Subset> left = never_met(runs, order_, ratios);
    if (left.changed.empty()) break;
    // It is a part of this pair, and so is led by the same side.
    dismiss();
    waiting_.emplace_back(*this, left, base_leads_);
    start_players(left, 0);
    const Pair<Run> extra = run_pair(left, ratios);
    add_errors(runs.base, extra.base);
    add_errors(runs.changed, extra.changed);
  }
  if (!never_met(runs, order_, ratios).changed.empty()) obstacle_ = Why::another_order;
  apply_ratios(runs, ratios);
  return runs;
}

Player SlicedPairs::start(const Pair<Subset>& subsets, bool is_base) {
  return is_base ? Player{base_, subsets.base, true} : Player{changed_, subsets.changed, false};
}

// They start together while nothing is timed, and then wait with their first benchmark set up.
void SlicedPairs::start_players(const Pair<Subset>& subsets, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    // The side that starts, frees and allocates first gets other addresses, so each leads one of any two
    // pairs. A coin for each pair would often let one side lead all of the first three, which then agree too
    // well.
    base_leads_ = started_++ % 2 == 0 ? coin_() % 2 == 0 : !base_leads_;
    waiting_.emplace_back(*this, subsets, base_leads_);
  }
  for (Players& players : waiting_) {
    players.first.await_benchmark();
    players.second.await_benchmark();
  }
}

Pair<Run> SlicedPairs::run_pair(const Pair<Subset>& subsets, Ratios& ratios) {
  const auto covers = [](const Subset& has, const Subset& wanted) {
    return has.empty() || (!wanted.empty() && std::ranges::includes(has, wanted));
  };
  if (!waiting_.empty() && !(covers(waiting_.front().subsets.base, subsets.base) &&
                             covers(waiting_.front().subsets.changed, subsets.changed)))
    dismiss();
  if (waiting_.empty()) {
    // Most programs need no more than the first look.
    start_players(subsets, started_ < kLooks.front() ? std::min(most_at_once_, kLooks.front() - started_)
                                                     : most_at_once_);
  }
  std::list<Players> playing;
  playing.splice(playing.end(), waiting_, waiting_.begin());
  auto& [its_subsets, base_leads, first, second] = playing.front();
  Player& base = base_leads ? first : second;
  Player& changed = base_leads ? second : first;

  const auto place = [&](const Player& player) {
    return player.benchmark() ? std::ranges::find(order_, player.benchmark()) : order_.end();
  };
  while (base.benchmark() || changed.benchmark()) {
    const std::string name = changed.benchmark().value_or("");
    const double tolerance = tolerance_of_(name);
    if (base.benchmark() == changed.benchmark()) {
      if (const std::optional<Change> change = play({&first, &second}, tolerance, coin_)) {
        ratios[name] = std::exp(base_leads ? change->median : -change->median);
        errors_[name].push_back(change->error);
      }
    } else {
      // The base waits for the changed side only if that has its benchmark still to come.
      const bool base_waits =
          !base.benchmark() || (place(base) != order_.end() && place(base) > place(changed));
      play({base_waits ? &changed : &base}, tolerance, coin_);
    }
  }
  Pair<Run> runs{.changed = changed.finish()};
  runs.base = base.finish();
  return runs;
}

}  // namespace kg::gate
