#include "history/series.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include <array>
#include <utility>
#include "model/error.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"
#include "stats/change_points.hpp"

namespace kg::gate {

namespace {

void require_one_run_on_each_gpu(const Verdict& verdict) {
  std::map<std::string, Environment> cards;
  std::set<std::array<std::string, 3>> rows;
  const auto refuse = [](const std::string& gpu) {
    throw InputError{"the verdicts hold several runs on " + gpu + "; add those one at a time"};
  };
  for (const Setup& setup : verdict.setups) {
    const Environment& first = cards.try_emplace(setup.gpu, setup.measured).first->second;
    for (const char* key : {"gpu_uuid", "driver_version"}) {
      if (value_of(first, key) != value_of(setup.measured, key)) refuse(setup.gpu);
    }
  }
  for (const Row& row : verdict.benchmarks) {
    if (!rows.insert({row.gpu, row.program, row.name}).second) refuse(row.gpu);
  }
}

}  // namespace

std::vector<PastRun> runs_in(const Verdict& verdict) {
  require_one_run_on_each_gpu(verdict);
  std::map<std::string, PastRun> by_gpu;
  std::map<std::pair<std::string, std::string>, std::size_t> namesakes;
  for (const Row& row : verdict.benchmarks) ++namesakes[{row.gpu, row.name}];
  for (const Row& row : verdict.benchmarks) {
    // A time that the runner's state spoiled would read as a step.
    if (!row.new_us || row.disturbed) continue;
    const std::string name = namesakes[{row.gpu, row.name}] > 1 ? row.program + ": " + row.name : row.name;
    by_gpu[row.gpu].times[name] = {
        round_for_storage(*row.new_us),
        row.new_runs_us.empty() ? 0 : round_for_storage(estimate(row.new_runs_us).deviation),
        round_for_storage(row.baseline_us.value_or(0)), row.history.empty() ? "" : row.history.back().reason};
  }
  std::vector<PastRun> runs;
  for (auto& [gpu, run] : by_gpu) {
    const auto setup = std::ranges::find(verdict.setups, gpu, &Setup::gpu);
    const Environment measured = setup == verdict.setups.end() ? Environment{} : setup->measured;
    run.setup = {.gpu = gpu,
                 .card = value_of(measured, "gpu_uuid"),
                 .driver = value_of(measured, "driver_version"),
                 .toolkit = value_of(measured, "toolkit_version")};
    runs.push_back(std::move(run));
  }
  return runs;
}

void HistoryBuilder::add(const PastRun& run) {
  if (!ids_.insert(run.id).second) return;
  const auto number = static_cast<std::uint32_t>(runs_.size());
  const auto naming = static_cast<std::size_t>(
      std::ranges::find(namings_, run.renames.steps, &Renames::steps) - namings_.begin());
  if (naming == namings_.size()) namings_.push_back(run.renames);
  runs_.push_back(run.setup);
  naming_of_run_.push_back(naming);
  for (const auto& [name, time] : run.times) {
    Gathered& gathered = gathered_[{name, run.setup.gpu, naming}];
    gathered.points.push_back({number, static_cast<float>(time.time_us), static_cast<float>(time.spread_us),
                               static_cast<float>(time.baseline_us)});
    if (!time.reason.empty()) gathered.runs_by_reason[time.reason].push_back(number);
  }
}

History HistoryBuilder::finish() {
  std::vector<std::uint32_t> order(runs_.size());
  std::iota(order.begin(), order.end(), 0U);
  // A commit's date can be wrong, but its place in the history is known only to a whole clone.
  const bool by_depth = std::ranges::count(runs_, 0U, &PastSetup::depth) == 0;
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) {
    return std::tuple{by_depth ? runs_[i].depth : 0, runs_[i].committed, runs_[i].depth};
  });
  History history;
  std::vector<std::uint32_t> place(runs_.size());
  for (const std::uint32_t i : order) {
    place[i] = static_cast<std::uint32_t>(history.runs.size());
    history.runs.push_back(runs_[i]);
  }

  std::map<std::pair<std::string, std::string>, Gathered> renamed;
  for (auto& [key, gathered] : gathered_) {
    const Renames& newest = namings_[naming_of_run_[order.back()]];
    Gathered& whole = renamed[{newest.since(namings_[key.naming]).benchmark(key.name), key.gpu}];
    for (Point point : std::exchange(gathered.points, {})) {
      point.run = place[point.run];
      whole.points.push_back(point);
    }
    for (const auto& [reason, runs] : gathered.runs_by_reason) {
      for (const std::uint32_t run : runs) whole.runs_by_reason[reason].push_back(place[run]);
    }
  }
  for (auto& [key, whole] : renamed) {
    Series series{key.first, key.second, std::move(whole.points)};
    std::ranges::sort(series.points, {}, &Point::run);
    for (const auto& [reason, runs] : whole.runs_by_reason) series.reasons[std::ranges::min(runs)] = reason;
    for (Shift shift : find_shifts(series, history.runs)) {
      shift.series = history.series.size();
      history.shifts.push_back(std::move(shift));
    }
    history.series.push_back(std::move(series));
  }
  std::ranges::stable_sort(history.shifts, std::greater{}, [](const Shift& shift) {
    return std::pair{shift.ratio > 1 && !shift.is_undone, shift.ratio};
  });
  return history;
}

}  // namespace kg::gate
