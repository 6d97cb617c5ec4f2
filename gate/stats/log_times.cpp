#include "stats/log_times.hpp"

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

}  // namespace

std::vector<double> log_times(const std::vector<Point>& points, const std::vector<PastSetup>& runs) {
  std::vector<double> logs;
  logs.reserve(points.size());
  for (const Point& point : points) logs.push_back(std::log(double{point.time_us}));
  take_out_cards(logs, points, runs);
  return logs;
}

}  // namespace kg::gate
