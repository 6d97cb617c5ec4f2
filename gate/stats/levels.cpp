#include "stats/levels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/fitted_line.hpp"

namespace kg::gate {
namespace {

constexpr std::size_t kShortestLevel = 2;

// One disturbed run is no step there and back, so it is pulled to its neighbours. Slow runs go first, because
// a sound run between two of them would look like the odd one.
void pull_in_disturbed_runs(std::vector<double>& values, double deviation) {
  for (const double sign : {1, -1}) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t middle = std::clamp<std::size_t>(i, 1, values.size() - 2);
      const auto [low, high] = std::minmax(values[middle - 1], values[middle + 1]);
      const double usual = std::clamp(values[middle], low, high);
      // One that is far out says nothing of its level.
      if (const double out = sign * (values[i] - usual); out > 2 * deviation)
        values[i] = usual + (out > 6 * deviation ? 0 : sign * 2 * deviation);
    }
  }
}

}  // namespace

Levels::Levels(std::vector<double> values, const Bounds& known)
    : values_(std::move(values)), noise_(noise_about_running_median(values_)), bounds_(known) {
  pull_in_disturbed_runs(values_, noise_.deviation);
  for (const double value : values_) sums_.push_back(sums_.back() + value);
  add_change_points();
  // The first estimate of the noise misses a slow wander, and so finds too many change points. Each one that
  // is dropped leaves more of the wander in the residuals, until only those remain that stand out from it.
  const SeriesNoise least = noise_;
  while (bounds_.size() > known.size()) {
    place_change_points(known);
    const SeriesNoise left = noise_about_levels(values_, bounds_);
    noise_ = {std::max(least.deviation, left.deviation),
              std::max(least.correlation_time, left.correlation_time)};
    if (!drop_insignificant(known)) break;
  }
}

double Levels::z_score(std::size_t begin, std::size_t at, std::size_t end) const {
  return std::abs(rise(begin, at, end)) /
         std::sqrt(noise_.variance_of_mean(at - begin) + noise_.variance_of_mean(end - at));
}

// The critical value grows with the places tried: the levels as short as this one that fit between it and the
// nearer end of the series. With few runs the noise itself is uncertain. The constants come from simulations.
double Levels::significance(std::size_t begin, std::size_t at, std::size_t end) const {
  const double places = static_cast<double>(std::min(at, values_.size() - at)) /
                        static_cast<double>(std::min(at - begin, end - at));
  const double critical =
      std::sqrt(20 + 4 * std::log(places)) * (1 + 3 / static_cast<double>(values_.size()));
  return z_score(begin, at, end) / critical;
}

double Levels::lead_over_slope(std::size_t begin, std::size_t at, std::size_t end) const {
  const double lead = gain(begin, at, end) - fit_line(std::span{values_}.subspan(begin, end - begin)).gain;
  return std::sqrt(std::max(lead, 0.0) / noise_.correlation_time) / noise_.deviation;
}

std::size_t Levels::margin_of_place(std::size_t begin, std::size_t at, std::size_t end) const {
  // The smaller a step is beside the noise, the further from its true place it may have been put. So may one
  // that follows closely on another.
  const double independent_runs = std::pow(6 * noise_.deviation / rise(begin, at, end), 2);
  if (independent_runs < 1) return at - begin == kShortestLevel ? 1 : 0;
  return static_cast<std::size_t>(
      std::min(independent_runs * noise_.correlation_time, static_cast<double>(end - begin)));
}

double Levels::rise(std::size_t begin, std::size_t at, std::size_t end) const {
  return (sums_[end] - sums_[at]) / static_cast<double>(end - at) -
         (sums_[at] - sums_[begin]) / static_cast<double>(at - begin);
}

double Levels::gain(std::size_t begin, std::size_t at, std::size_t end) const {
  const auto left = static_cast<double>(at - begin);
  const auto right = static_cast<double>(end - at);
  const double contrast = (sums_[end] - sums_[at]) * left - (sums_[at] - sums_[begin]) * right;
  return contrast * contrast / (left * right * (left + right));
}

Levels::Split Levels::best_split(std::size_t begin, std::size_t end) const {
  Split best;
  for (std::size_t at = begin + kShortestLevel; at + kShortestLevel <= end; ++at) {
    if (const double its_gain = gain(begin, at, end); its_gain > best.gain) best = {at, its_gain};
  }
  return best;
}

// The windows halve in length and overlap by half, so that a short bump is alone in one of them.
Levels::Split Levels::best_seeded_split(std::size_t begin, std::size_t end) const {
  Split best;
  for (std::size_t length = end - begin; length >= 2 * kShortestLevel; length = (length + 1) / 2) {
    for (std::size_t first = begin; first + length / 2 < end; first += length / 2) {
      const std::size_t last = std::min(first + length, end);
      const Split split = best_split(first, last);
      if (split.gain > best.gain && significance(first, split.at, last) >= 1) best = split;
    }
  }
  return best;
}

void Levels::add_change_points() {
  for (std::size_t i = 0; i + 1 < bounds_.size();) {
    if (const std::size_t at = best_seeded_split(bounds_[i], bounds_[i + 1]).at; at != 0) {
      bounds_.insert(bounds_.begin() + static_cast<std::ptrdiff_t>(i + 1), at);
    } else {
      ++i;
    }
  }
}

// Each goes to the best place between its neighbours.
void Levels::place_change_points(const Bounds& known) {
  for (std::size_t i = 1; i + 1 < bounds_.size(); ++i) {
    if (std::ranges::binary_search(known, bounds_[i])) continue;
    if (const std::size_t at = best_split(bounds_[i - 1], bounds_[i + 1]).at; at != 0) bounds_[i] = at;
  }
}

// Of two neighbours only the weaker goes, as the other may be significant without it.
bool Levels::drop_insignificant(const Bounds& known) {
  std::vector<double> scores(bounds_.size(), 1);
  for (std::size_t i = 1; i + 1 < bounds_.size(); ++i) {
    if (!std::ranges::binary_search(known, bounds_[i]))
      scores[i] = significance(bounds_[i - 1], bounds_[i], bounds_[i + 1]);
  }
  Bounds kept;
  for (std::size_t i = 0; i < bounds_.size(); ++i) {
    if (scores[i] >= 1 || scores[i] >= scores[i - 1] || scores[i] > scores[i + 1]) kept.push_back(bounds_[i]);
  }
  return std::exchange(bounds_, kept).size() > kept.size();
}

}  // namespace kg::gate
