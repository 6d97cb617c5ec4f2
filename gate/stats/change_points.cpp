#include "stats/change_points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/text.hpp"
#include "stats/levels.hpp"

namespace kg::gate {
namespace {

constexpr std::size_t kShortestLevel = 2;
// So many runs on each side tell a step from a slope.
constexpr std::size_t kNeighbours = 12;
constexpr double kLeastCreep = 0.02;

struct Split {
  std::size_t at = 0;
  double evidence = 0;
};

Split best_split(const Levels& levels, std::size_t begin, std::size_t end) {
  Split best;
  for (std::size_t at = begin + kShortestLevel; at + kShortestLevel <= end; ++at) {
    if (const double evidence = levels.evidence(begin, at, end); evidence > best.evidence)
      best = {at, evidence};
  }
  return best;
}

// Over windows that halve in length and overlap by half, so that a short bump is alone in one of them.
Split best_seeded_split(const Levels& levels, std::size_t begin, std::size_t end) {
  Split best;
  for (std::size_t length = end - begin; length >= 2 * kShortestLevel; length = (length + 1) / 2) {
    for (std::size_t first = begin; first + length / 2 < end; first += length / 2) {
      const Split split = best_split(levels, first, std::min(first + length, end));
      if (split.evidence > best.evidence) best = split;
    }
  }
  return best;
}

// The starts of the levels, and the end of the last.
std::vector<std::size_t> segment(const Levels& levels) {
  // It grows with the places tried. With few runs the noise itself is uncertain.
  const auto count = static_cast<double>(levels.size());
  const double enough = std::sqrt(4.5 * std::log(count)) * (1 + 8 / count);
  std::vector<std::size_t> bounds{0, levels.size()};
  for (std::size_t i = 0; i + 1 < bounds.size();) {
    const Split split = best_seeded_split(levels, bounds[i], bounds[i + 1]);
    if (split.evidence > enough) {
      bounds.insert(bounds.begin() + static_cast<std::ptrdiff_t>(i + 1), split.at);
    } else {
      ++i;
    }
  }
  // Each is placed best between its neighbours.
  for (std::size_t i = 1; i + 1 < bounds.size(); ++i)
    bounds[i] = best_split(levels, bounds[i - 1], bounds[i + 1]).at;
  return bounds;
}

class Finder {
 public:
  Finder(const Series& series, const std::vector<PastSetup>& runs)
      : points_(series.points), runs_(runs), levels_(points_, runs), bounds_(segment(levels_)) {}

  std::vector<Shift> find() {
    std::size_t calm_since = 0;
    for (std::size_t i = 1; i + 1 < bounds_.size(); ++i) {
      const std::optional<Shift> step = step_at(i);
      if (!step) continue;
      shifts_.push_back(*step);
      // Small steps add up to creep.
      if (step->cause.empty() && std::abs(std::log(step->ratio)) < kLeastCreep) continue;
      add_creep(calm_since, i);
      calm_since = i;
    }
    add_creep(calm_since, bounds_.size() - 1);
    return std::move(shifts_);
  }

 private:
  [[nodiscard]] std::optional<Shift> step_at(std::size_t i) const {
    constexpr double kLeastStep = 0.005;
    constexpr double kSharp = 4;
    const std::size_t at = bounds_[i];
    const std::size_t begin = std::max(bounds_[i - 1], at - std::min(at, kNeighbours));
    const std::size_t end = std::min(bounds_[i + 1], at + kNeighbours);
    const double rise = levels_.rise(bounds_[i - 1], at, bounds_[i + 1]);
    if (std::abs(rise) < kLeastStep) return std::nullopt;
    // The smaller a step is beside the noise, the further from its true place it may have been put. So may
    // one that follows closely on another.
    const std::size_t doubt = std::max(static_cast<std::size_t>(std::pow(6 * levels_.noise() / rise, 2)),
                                       std::size_t{at - bounds_[i - 1] == kShortestLevel ? 1U : 0U});
    const std::size_t good = at - 1 - std::min(doubt, at - 1 - bounds_[i - 1]);
    const std::size_t bad = std::min(at + doubt, bounds_[i + 1] - 1);
    const std::string cause = setup_change({begin, at}, {at, end}, {good, bad + 1});
    const bool is_sharp = levels_.evidence(begin, at, end) >= kSharp &&
                          levels_.evidence(bounds_[i - 1], at, bounds_[i + 1]) >=
                              levels_.evidence_of_slope(bounds_[i - 1], bounds_[i + 1]);
    if (!is_sharp && cause.empty()) return std::nullopt;
    const double left_today = level(bounds_.size() - 2) - level(i - 1);
    return Shift{.ratio = std::exp(rise),
                 .at = points_[at].run,
                 .good = points_[good].run,
                 .bad = points_[bad].run,
                 .cause = cause,
                 .is_undone = rise > 0 && left_today < rise / 4};
  }

  // The one that starts at that bound.
  [[nodiscard]] double level(std::size_t bound) const {
    return levels_.mean(bounds_[bound], bounds_[bound + 1]);
  }

  // Between the levels that start at bounds `first` and end at bound `last`.
  void add_creep(std::size_t first, std::size_t last) {
    const double rise = level(last - 1) - level(first);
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
  Levels levels_;
  std::vector<std::size_t> bounds_;
  std::vector<Shift> shifts_;
};

}  // namespace

std::vector<Shift> find_shifts(const Series& series, const std::vector<PastSetup>& runs) {
  constexpr std::size_t kFewestPoints = 6;
  return series.points.size() < kFewestPoints ? std::vector<Shift>{} : Finder{series, runs}.find();
}

}  // namespace kg::gate
