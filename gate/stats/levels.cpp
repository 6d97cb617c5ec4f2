#include "stats/levels.hpp"

#include <algorithm>
#include <cmath>

#include "model/statistics.hpp"

namespace kg::gate {
namespace {

constexpr std::size_t kFewestBorders = 4;

// The places of a card's runs, each with that of a neighbour on another card.
using Borders = std::vector<std::pair<std::size_t, std::size_t>>;

// A card that keeps coming back shows by its neighbours how far it lies from the others. One that came once
// cannot be told from a change of level, and is left as it is.
void take_out_cards(std::vector<double>& logs, const std::vector<Point>& points,
                    const std::vector<PastSetup>& runs) {
  constexpr int kRounds = 6;
  const auto card_at = [&](std::size_t i) -> const std::string& { return runs[points[i].run].card; };
  std::map<std::string_view, Borders> borders;
  std::map<std::string_view, std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < points.size(); ++i) {
    places[card_at(i)].push_back(i);
    if (i == 0 || card_at(i) == card_at(i - 1)) continue;
    borders[card_at(i)].emplace_back(i, i - 1);
    borders[card_at(i - 1)].emplace_back(i - 1, i);
  }
  // The card with most runs stays where it is, and those that came once are seen beside it.
  borders.erase(
      std::ranges::max_element(places, {}, [](const auto& item) { return item.second.size(); })->first);
  std::erase_if(borders, [](const auto& item) { return item.second.size() < kFewestBorders; });
  for (int round = 0; round < kRounds; ++round) {
    for (const auto& [card, its_borders] : borders) {
      std::vector<double> gaps;
      gaps.reserve(its_borders.size());
      for (const auto& [own, other] : its_borders) gaps.push_back(logs[own] - logs[other]);
      const double offset = median(gaps);
      for (const std::size_t i : places.at(card)) logs[i] -= offset;
    }
  }
}

// From neighbours, so that steps do not count as noise. Half of their differences lie within 0.954
// deviations.
double noise_of(const std::vector<double>& logs) {
  constexpr double kLeastNoise = 0.0005;  // for times that repeat exactly
  std::vector<double> jumps;
  for (std::size_t i = 1; i < logs.size(); ++i) jumps.push_back(std::abs(logs[i] - logs[i - 1]));
  return std::max(median(jumps) / 0.954, kLeastNoise);
}

// One disturbed run is no step there and back, so it is pulled to its neighbours. Slow runs go first, because
// a sound run between two of them would look like the odd one.
void pull_in_disturbed_runs(std::vector<double>& logs, double noise) {
  for (const double sign : {1, -1}) {
    for (std::size_t i = 0; i < logs.size(); ++i) {
      const auto middle =
          logs.begin() + static_cast<std::ptrdiff_t>(std::clamp<std::size_t>(i, 1, logs.size() - 2));
      const double usual = median({middle - 1, middle + 2});
      // One that is far out says nothing of its level.
      if (const double out = sign * (logs[i] - usual); out > 2 * noise)
        logs[i] = usual + (out > 6 * noise ? 0 : sign * 2 * noise);
    }
  }
}

}  // namespace

Levels::Levels(const std::vector<Point>& points, const std::vector<PastSetup>& runs) {
  std::vector<double> logs;
  logs.reserve(points.size());
  for (const Point& point : points) logs.push_back(std::log(double{point.time_us}));
  take_out_cards(logs, points, runs);
  noise_ = noise_of(logs);
  pull_in_disturbed_runs(logs, noise_);
  for (const double value : logs) sums_.push_back(sums_.back() + value);
}

double Levels::evidence(std::size_t begin, std::size_t at, std::size_t end) const {
  const double weight = static_cast<double>((at - begin) * (end - at)) / static_cast<double>(end - begin);
  return std::abs(rise(begin, at, end)) * std::sqrt(weight) / noise_;
}

double Levels::evidence_of_slope(std::size_t begin, std::size_t end) const {
  double products = 0;
  double squares = 0;
  for (std::size_t i = begin; i < end; ++i) {
    const double from_the_middle = static_cast<double>(i) - static_cast<double>(begin + end - 1) / 2;
    products += from_the_middle * mean(i, i + 1);
    squares += from_the_middle * from_the_middle;
  }
  return std::abs(products) / std::sqrt(squares) / noise_;
}

}  // namespace kg::gate
