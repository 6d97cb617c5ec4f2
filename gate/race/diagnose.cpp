#include "race/diagnose.hpp"

#include <algorithm>

namespace kg::gate {
namespace {

constexpr std::size_t kMostPlaces = 3;
constexpr int kMostRounds = 40;
constexpr int kMostRoundsInVain = 3;
// A test that fails at random does so this often under delays, and never without, once in sixteen times.
constexpr std::size_t kConvincingFailures = 4;
constexpr std::size_t kMostPairs = 16;
constexpr int kMostRunsAlone = 5;

Place place_of(const ScheduledDelay& each) {
  return {each.target, each.delay.kind, each.delay.first, each.delay.last};
}

// In the order of the schedule's targets, and then of the code.
std::vector<Place> places_in(const Schedule& schedule) {
  std::map<std::uint64_t, std::size_t> ranks;
  std::set<std::pair<std::size_t, Place>> sorted;
  for (const ScheduledDelay& each : schedule)
    sorted.emplace(ranks.try_emplace(each.target, ranks.size()).first->second, place_of(each));
  std::vector<Place> places;
  places.reserve(sorted.size());
  for (const auto& [rank, place] : sorted) places.push_back(place);
  return places;
}

// A launch keeps its delay if that is at one of the places, since the race may need that very launch. The
// other launches take those delays too, so a part fails more readily than the whole.
Schedule only_at(const std::set<Place>& places, const Schedule& schedule) {
  std::map<std::uint64_t, Schedule> kept;
  for (const ScheduledDelay& each : schedule) {
    if (places.contains(place_of(each))) kept[each.target].push_back(each);
  }
  Schedule part;
  for (const ScheduledDelay& each : schedule) {
    const auto others = kept.find(each.target);
    if (others == kept.end()) continue;
    part.push_back(places.contains(place_of(each)) ? each
                                                   : others->second[part.size() % others->second.size()]);
  }
  return part;
}

template <class T>
std::vector<std::vector<T>> split(const std::vector<T>& items, std::size_t count) {
  std::vector<std::vector<T>> parts(std::min(count, items.size()));
  for (std::size_t i = 0; i < items.size(); ++i) parts[i * parts.size() / items.size()].push_back(items[i]);
  return parts;
}

class Narrowing {
 public:
  Narrowing(Schedule failing, std::string output, const Activity& activity, const RunEach& run_each,
            std::size_t at_once)
      : schedule_(std::move(failing)),
        output_(std::move(output)),
        activity_(activity),
        run_each_(run_each),
        at_once_(at_once) {}

  Diagnosis run() {
    const bool is_narrow = narrow_places();
    if (is_narrow) narrow_stretches();
    if (!passes_without_delays()) {
      const bool is_its_own = at_once_ == 1 || fails_alone(std::nullopt);
      return {is_its_own ? Diagnosis::Kind::fails_without_delays : Diagnosis::Kind::fails_in_company,
              {},
              output_};
    }
    if (repeats_ < kConvincingFailures) return {Diagnosis::Kind::not_repeated, {}, output_};
    if (at_once_ > 1 && !fails_alone(schedule_)) return {Diagnosis::Kind::fails_in_company, {}, output_};
    return {Diagnosis::Kind::race, is_narrow ? places_in(schedule_) : std::vector<Place>{}, output_};
  }

 private:
  [[nodiscard]] std::size_t parts_in_a_round() const { return std::max<std::size_t>(at_once_, 3) - 1; }

  // Which of them fail. None does if the test fails with nothing delayed, since they then prove nothing.
  std::vector<bool> try_each(const std::vector<Schedule>& parts) {
    std::vector<bool> failed(parts.size());
    if (++rounds_ > kMostRounds) return failed;
    std::vector<Treatment> treatments;
    // Spare room goes to repeats.
    for (std::size_t i = 0; i < std::max(parts.size(), parts_in_a_round()); ++i)
      treatments.emplace_back(parts[i % parts.size()]);
    treatments.emplace_back(Schedule{});
    const Failures failures = run_each_(treatments, at_once_);
    if (failures.back()) caution_ = 2;
    for (std::size_t i = 0; !failures.back() && i + 1 < failures.size(); ++i) {
      if (!failures[i]) continue;
      failed[i % parts.size()] = true;
      output_ = failures[i].value_or("");
    }
    return failed;
  }

  // Takes the last that fails. A wait at any earlier site makes the later ones late too, so the last is
  // nearest to the access that loses the race.
  bool adopt_one_of(const std::vector<Schedule>& parts) {
    const std::vector<bool> failed = try_each(parts);
    for (std::size_t i = parts.size(); i-- > 0;) {
      if (!failed[i]) continue;
      schedule_ = parts[i];
      ++repeats_;
      return true;
    }
    return false;
  }

  // A race may need two places. Then it stops failing when a group with either is left out.
  bool adopt_the_needed(const std::vector<Place>& places) {
    const std::vector<std::vector<Place>> groups =
        split(places, std::max<std::size_t>(parts_in_a_round(), 4));
    std::vector<Schedule> without;
    for (const std::vector<Place>& group : groups) {
      std::set<Place> rest{places.begin(), places.end()};
      for (const Place& place : group) rest.erase(place);
      without.push_back(only_at(rest, schedule_));
    }
    const std::vector<bool> failed = try_each(without);
    std::set<Place> needed;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (!failed[i]) needed.insert(groups[i].begin(), groups[i].end());
    }
    if (needed.size() == places.size()) return false;
    if (!needed.empty() && adopt_one_of({only_at(needed, schedule_)})) return true;
    // Two groups stand in for each other, so only one can go.
    schedule_ = without[static_cast<std::size_t>(std::ranges::find(failed, true) - failed.begin())];
    return true;
  }

  bool narrow_places() {
    for (int in_vain = 0; in_vain < kMostRoundsInVain && places_in(schedule_).size() > 1;) {
      const std::vector<Place> places = places_in(schedule_);
      std::vector<Schedule> parts;
      for (const std::vector<Place>& group : split(places, parts_in_a_round()))
        parts.push_back(only_at({group.begin(), group.end()}, schedule_));
      const bool is_narrower = in_vain == 1 ? adopt_the_needed(places) : adopt_one_of(parts);
      in_vain = is_narrower ? 0 : in_vain + 1;
    }
    return places_in(schedule_).size() <= kMostPlaces;
  }

  void narrow_stretches() {
    for (Place place : places_in(schedule_)) {
      for (int in_vain = 0; in_vain < kMostRoundsInVain && place.first != place.last;) {
        std::vector<std::uint32_t> offsets;
        for (const auto& [offset, kind] : activity_.find(place.target)->sites) {
          if (offset >= place.first && offset <= place.last) offsets.push_back(offset);
        }
        std::vector<Schedule> parts;
        for (const std::vector<std::uint32_t>& part : split(offsets, parts_in_a_round())) {
          for (ScheduledDelay& each : parts.emplace_back(schedule_)) {
            if (place_of(each) != place) continue;
            each.delay.first = part.front();
            each.delay.last = part.back();
          }
        }
        const auto index = std::ranges::find(schedule_, place, place_of) - schedule_.begin();
        in_vain = adopt_one_of(parts) ? 0 : in_vain + 1;
        place = place_of(schedule_[static_cast<std::size_t>(index)]);
      }
    }
  }

  // Runs it with and without the delays, side by side, until it has failed often enough under them.
  bool passes_without_delays() {
    std::size_t failed = 0;
    for (std::size_t pairs = 0; pairs < caution_ * kMostPairs && failed < caution_ * kConvincingFailures;) {
      std::vector<Treatment> treatments;
      for (std::size_t i = 0; i < std::max<std::size_t>(at_once_ / 2, 1); ++i, ++pairs)
        treatments.insert(treatments.end(), {schedule_, std::nullopt});
      const Failures failures = run_each_(treatments, at_once_);
      for (std::size_t i = 0; i < failures.size(); ++i) {
        if (!failures[i]) continue;
        output_ = failures[i].value_or("");
        if (!treatments[i]) return false;
        ++failed;
      }
    }
    repeats_ += failed;
    return true;
  }

  bool fails_alone(const Treatment& treatment) {
    for (int run = 0; run < kMostRunsAlone; ++run) {
      if (const std::optional<std::string> failure = run_each_({treatment}, 1).front()) {
        output_ = *failure;
        return true;
      }
    }
    return false;
  }

  Schedule schedule_;
  std::string output_;
  const Activity& activity_;
  const RunEach& run_each_;
  std::size_t at_once_;
  std::size_t repeats_ = 0;
  std::size_t caution_ = 1;  // twice the proof is asked of a test that has failed with nothing delayed
  int rounds_ = 0;
};

}  // namespace

Diagnosis diagnose(Schedule failing, std::string output, const Activity& activity, const RunEach& run_each,
                   std::size_t at_once) {
  return Narrowing{std::move(failing), std::move(output), activity, run_each, at_once}.run();
}

}  // namespace kg::gate
