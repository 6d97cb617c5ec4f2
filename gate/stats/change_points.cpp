#include "stats/change_points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/statistics.hpp"
#include "model/text.hpp"
#include "stats/levels.hpp"
#include "stats/log_times.hpp"

namespace kg::gate {
namespace {

// So many runs on each side tell a step from a slope.
constexpr std::size_t kNeighbours = 12;
constexpr double kLeastCreep = 0.02;

std::vector<double> sorted_level(const std::vector<double>& values, const Bounds& bounds, std::size_t level) {
  std::vector<double> sorted(values.begin() + static_cast<std::ptrdiff_t>(bounds[level]),
                             values.begin() + static_cast<std::ptrdiff_t>(bounds[level + 1]));
  std::ranges::sort(sorted);
  return sorted;
}

// Each value is replaced by its rank within its level, on the scale of a normal distribution. Equal values
// share a rank.
std::vector<double> normal_scores(const std::vector<double>& values, const Bounds& bounds) {
  std::vector<double> scores;
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    const std::vector<double> sorted = sorted_level(values, bounds, i);
    for (std::size_t k = bounds[i]; k < bounds[i + 1]; ++k) {
      const auto equal = std::ranges::equal_range(sorted, values[k]);
      const double share =
          static_cast<double>((equal.begin() - sorted.begin()) + (equal.end() - sorted.begin())) /
          static_cast<double>(2 * sorted.size());
      // Tukey's approximation of the normal quantile.
      scores.push_back(4.91 * (std::pow(share, 0.14) - std::pow(1 - share, 0.14)));
    }
  }
  return scores;
}

// The times show large steps, even after two runs. The ranks within their levels then show steps that are
// small beside a second speed or a heavy tail.
class Finder {
 public:
  Finder(const Series& series, const std::vector<PastSetup>& runs, const std::vector<double>& logs)
      : points_(series.points),
        runs_(runs),
        by_time_(logs, {0, logs.size()}),
        by_rank_(normal_scores(logs, by_time_.bounds()), by_time_.bounds()),
        bounds_(by_rank_.bounds()) {
    for (std::size_t i = 0; i + 1 < bounds_.size(); ++i)
      sorted_levels_.push_back(sorted_level(logs, bounds_, i));
  }

  std::vector<Shift> find() {
    std::size_t creep_start = 0;
    for (std::size_t i = 1; i + 1 < bounds_.size(); ++i) {
      const std::optional<Shift> step = step_at(i);
      if (!step) continue;
      shifts_.push_back(*step);
      // Small steps add up to creep.
      if (step->cause.empty() && std::abs(std::log(step->ratio)) < kLeastCreep) continue;
      add_creep(creep_start, i);
      creep_start = i;
    }
    add_creep(creep_start, bounds_.size() - 1);
    return std::move(shifts_);
  }

 private:
  [[nodiscard]] std::optional<Shift> step_at(std::size_t i) const {
    constexpr double kLeastStep = 0.005;
    constexpr double kClearZScore = 4;
    const double rise = rise_between(i - 1, i);
    if (std::abs(rise) < kLeastStep) return std::nullopt;
    const std::size_t before = bounds_[i - 1];
    const std::size_t at = bounds_[i];
    const std::size_t after = bounds_[i + 1];
    const std::size_t begin = std::max(before, at - std::min(at, kNeighbours));
    const std::size_t end = std::min(after, at + kNeighbours);
    const Levels& levels = std::ranges::binary_search(by_time_.bounds(), at) ? by_time_ : by_rank_;
    const std::size_t margin = levels.margin_of_place(before, at, after);
    const std::size_t good = at - 1 - std::min(margin, at - 1 - before);
    const std::size_t bad = std::min(at + margin, after - 1);
    const std::string cause = setup_change({begin, at}, {at, end}, {good, bad + 1});
    // A step fits better than a slope. A small one must do so clearly, or show in the runs next to it.
    const double lead = levels.lead_over_slope(before, at, after);
    const bool is_step = lead > 0 && (std::abs(rise) >= kLeastCreep ||
                                      std::max(lead, levels.z_score(begin, at, end)) >= kClearZScore);
    if (!is_step && cause.empty()) return std::nullopt;
    const double left_today = rise_between(i - 1, bounds_.size() - 2);
    return Shift{.ratio = std::exp(rise),
                 .at = points_[at].run,
                 .good = points_[good].run,
                 .bad = points_[bad].run,
                 .cause = cause,
                 .is_undone = rise > 0 && left_today < rise / 4};
  }

  // The median difference between the same quantiles of two levels. It compares fast runs with fast and slow
  // with slow, so it does not depend on how many of each a level has by chance.
  [[nodiscard]] double rise_between(std::size_t first, std::size_t second) const {
    const std::size_t count = std::min(sorted_levels_[first].size(), sorted_levels_[second].size());
    const auto quantile = [&](std::size_t level, std::size_t k) {
      return sorted_levels_[level][(2 * k + 1) * sorted_levels_[level].size() / (2 * count)];
    };
    std::vector<double> differences(count);
    for (std::size_t k = 0; k < count; ++k) differences[k] = quantile(second, k) - quantile(first, k);
    return median(std::move(differences));
  }

  // Between the levels that start at bounds `first` and end at bound `last`.
  void add_creep(std::size_t first, std::size_t last) {
    const double rise = rise_between(first, last - 1);
    if (rise < kLeastCreep) return;
    const std::uint32_t end = points_[bounds_[last] - 1].run;
    shifts_.push_back(
        {.is_creep = true,
         .ratio = std::exp(rise),
         .at = end,
         .good = points_[bounds_[first]].run,
         .bad = end,
         .cause = setup_change({bounds_[first], bounds_[first + 1]}, {bounds_[last - 1], bounds_[last]},
                               {bounds_[first], bounds_[last]})});
  }

  using Stretch = std::pair<std::size_t, std::size_t>;
  using Field = std::string PastSetup::*;

  // How many runs have each value.
  [[nodiscard]] std::map<std::string, std::size_t> values_in(const Stretch& stretch, Field field) const {
    std::map<std::string, std::size_t> counts;
    for (std::size_t i = stretch.first; i < stretch.second; ++i) ++counts[runs_[points_[i].run].*field];
    return counts;
  }

  // What three quarters of the runs have, since runners are upgraded one by one. Cards that take turns have
  // none.
  [[nodiscard]] std::optional<std::string> usual_in(const Stretch& stretch, Field field) const {
    for (const auto& [value, count] : values_in(stretch, field)) {
      if (4 * count >= 3 * (stretch.second - stretch.first)) return value;
    }
    return std::nullopt;
  }

  // What differs between `before` and `after`, and changed within `range`.
  [[nodiscard]] std::string setup_change(const Stretch& before, const Stretch& after,
                                         const Stretch& range) const {
    std::vector<std::string> changes;
    for (const auto& [field, name] : {std::pair{&PastSetup::driver, "driver"},
                                      {&PastSetup::toolkit, "toolkit"},
                                      {&PastSetup::card, "card"}}) {
      const std::optional<std::string> old_value = usual_in(before, field);
      const std::optional<std::string> new_value = usual_in(after, field);
      if (old_value && new_value && old_value != new_value && values_in(range, field).size() > 1)
        changes.push_back(fmt::format("{} {} -> {}", name, *old_value, *new_value));
    }
    return join(changes);
  }

  const std::vector<Point>& points_;
  const std::vector<PastSetup>& runs_;
  Levels by_time_;
  Levels by_rank_;
  Bounds bounds_;
  std::vector<std::vector<double>> sorted_levels_;
  std::vector<Shift> shifts_;
};

}  // namespace

std::vector<Shift> find_shifts(const Series& series, const std::vector<PastSetup>& runs) {
  constexpr std::size_t kFewestPoints = 6;
  if (series.points.size() < kFewestPoints) return {};
  return Finder{series, runs, log_times(series.points, runs)}.find();
}

}  // namespace kg::gate
