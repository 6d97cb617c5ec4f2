#include "measure/pairing/slices.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "measure/cards/interrupts.hpp"
#include "measure/pairing/enough_slices.hpp"
#include "model/slices.hpp"
#include "model/statistics.hpp"
#include "support/channel.hpp"

namespace kg::gate {
namespace {

using Clock = std::chrono::steady_clock;

// Its benchmarks in the order in which they run. Nothing unless every one of them takes turns.
std::optional<std::vector<std::string>> turn_takers(const Program& program) {
  std::vector<std::string> lines;
  try {
    lines = list_benchmarks(program, {{kSlicesVariable, std::string{kAnnounce}}});
  } catch (const Stop&) {
    return std::nullopt;  // a program that cannot list may still measure
  }
  std::vector<std::string> announced;
  for (const std::string& line : lines) {
    if (line.starts_with(kAnnouncement)) announced.push_back(line.substr(kAnnouncement.size()));
  }
  const auto is_accounted_for = [&](const std::string& line) {
    const auto is_announced = [&](const std::string& name) {
      return std::ranges::count(announced, name) != 0;
    };
    return line.starts_with(kAnnouncement) || std::ranges::any_of(possible_names(line), is_announced);
  };
  if (announced.empty() || !std::ranges::all_of(lines, is_accounted_for)) return std::nullopt;
  for (std::string& name : announced) name = program.renames.benchmark(name);
  return announced;
}

// A live process, which runs only while it has been asked for something.
class Player {
 public:
  Player(const ProgramSource& source, const Subset& subset, bool is_base, Checksums& checksums)
      : renames_(source.program().renames),
        checksums_(checksums),
        is_base_(is_base),
        process_(source.program(), source.placement(), subset, channel_.other_end()) {
    channel_.close_other_end();
  }

  // The benchmark that it has set up. Nothing once it has ended.
  [[nodiscard]] const std::optional<std::string>& benchmark() const { return benchmark_; }
  // How many it has set up.
  [[nodiscard]] std::size_t position() const { return position_; }

  void go_on() { channel_.send(kNext); }
  void await_benchmark() { take_benchmark(receive()); }
  void keep_off_interrupts() const { keep_other_threads_off(interrupted_cores_, process_.id()); }

  // Nothing if the benchmark failed, and the process has gone on.
  std::optional<std::string> ask(std::string_view request) {
    channel_.send(request);
    timing_ = benchmark_;
    std::optional<std::string> answer = receive();
    if (answer) timing_.reset();
    if (answer && !answer->starts_with(kReady)) return answer;
    take_benchmark(answer);
    return std::nullopt;
  }

  // The reference is slow, so a process runs it only if its results differ from those of the first.
  void check() {
    std::string& verified = checksums_[benchmark_.value_or("")];
    const std::optional<std::string> answer = ask(with_checksum(kCheck, verified));
    if (answer && verified.empty()) verified = checksum_in(*answer);
  }

  Run finish() {
    try {
      return process_.finish();
    } catch (const Stop& stop) {
      const std::string opening = timing_ ? fmt::format("While {} was timed: ", *timing_) : "";
      if (is_base_) throw BaseFailed{"In the base build: " + opening + stop.what()};
      throw stop.after(opening);
    }
  }

 private:
  std::optional<std::string> receive() {
    bool has_time = true;
    std::optional<std::string> line = channel_.receive([&] { return has_time = process_.attend(); });
    // The other side's time has run out with it, so this one must be blamed first.
    if (!has_time) finish();
    return line;
  }

  void take_benchmark(const std::optional<std::string>& line) {
    benchmark_ = line ? std::optional{renames_.benchmark(line->substr(std::min(line->size(), kReady.size())))}
                      : std::nullopt;
    ++position_;
  }

  const Renames& renames_;
  Checksums& checksums_;
  bool is_base_;
  cpu_set_t interrupted_cores_ = gpu_interrupt_cores();
  Channel channel_;
  ProgramProcess process_;
  std::optional<std::string> benchmark_;
  std::optional<std::string> timing_;  // the benchmark of a request that has had no answer
  std::size_t position_ = 0;
};

// What a pair's slices say of the logarithm of the second player's time over the first's.
struct Change {
  double median;
  double error;
};

// Nothing if one of the players fails.
std::optional<Change> alternate(const std::vector<Player*>& players, double tolerance, std::mt19937& coin) {
  const auto start = Clock::now();
  const std::string request = fmt::format("{} {}", kSlice, sched_getcpu());
  std::vector<double> changes;
  std::vector<std::size_t> samples(players.size());
  for (bool is_warm = false;
       !has_enough_slices(changes, std::ranges::min(samples), Clock::now() - start, tolerance);
       is_warm = true) {
    std::vector<double> seconds(players.size());
    const std::size_t first = coin() % players.size();
    for (std::size_t turn = 0; turn < players.size(); ++turn) {
      const std::size_t i = (first + turn) % players.size();
      const std::optional<std::string> answer = players[i]->ask(request);
      if (!answer) return std::nullopt;
      if (!is_warm) players[i]->keep_off_interrupts();  // the driver starts a thread at its first use
      char* rest = nullptr;
      seconds[i] = std::strtod(answer->c_str(), &rest);
      samples[i] += std::max(std::strtoul(rest, nullptr, 10), 1UL);
    }
    const double change = std::log(seconds.back() / seconds.front());
    if (is_warm) changes.push_back(std::isfinite(change) ? change : 0);
  }
  return Change{median(changes), error_of_median(changes)};
}

// Measures the benchmark that the players have set up, and takes them to their next.
std::optional<Change> play(std::vector<Player*> players, double tolerance, std::mt19937& coin) {
  std::map<Player*, std::size_t> positions;
  for (Player* player : players) positions[player] = player->position();
  const auto has_left = [&](Player* player) { return player->position() != positions.at(player); };
  const std::optional<Change> change = alternate(players, tolerance, coin);
  std::erase_if(players, has_left);
  if (!change && !players.empty()) alternate(players, tolerance, coin);
  for (Player* player : players) {
    if (!has_left(player)) player->check();
  }
  std::erase_if(players, has_left);
  // References and set-ups are slow and not timed, so both sides do them at once.
  for (Player* player : players) player->go_on();
  for (Player* player : players) player->await_benchmark();
  return change;
}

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

SlicedPairs::SlicedPairs(ProgramSource& base, ProgramSource& changed, Tolerances tolerance_of,
                         bool card_is_exclusive, unsigned seed)
    : base_(base),
      changed_(changed),
      tolerance_of_(std::move(tolerance_of)),
      one_at_a_time_(base, changed, seed),
      coin_(seed) {
  const std::optional<std::vector<std::string>> order = turn_takers(changed.program());
  if (!order) {
    obstacle_ = Why::only_the_kit_takes_turns;
  } else if (!turn_takers(base.program())) {
    obstacle_ = Why::base_cannot_take_turns;
  } else if (card_is_exclusive) {
    obstacle_ = Why::card_is_exclusive;
  } else {
    order_ = *order;
  }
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
  // The side that starts, frees and allocates first gets other addresses, so each leads one of any two pairs.
  // A coin for each pair would often let one side lead all of the first three, which then agree too well.
  base_leads_ = pairs_ % 2 == 0 ? coin_() % 2 == 0 : !base_leads_;
  Ratios ratios;
  Pair<Run> runs = run_pair(subsets, ratios);
  ++pairs_;
  // Each further pair brings at least one of them together, unless a program runs more than it is asked for.
  for (std::size_t met = 0; met < ratios.size();) {
    met = ratios.size();
    const Pair<Subset> left = never_met(runs, order_, ratios);
    if (left.changed.empty()) break;
    const Pair<Run> extra = run_pair(left, ratios);
    add_errors(runs.base, extra.base);
    add_errors(runs.changed, extra.changed);
  }
  if (!never_met(runs, order_, ratios).changed.empty()) obstacle_ = Why::another_order;
  apply_ratios(runs, ratios);
  return runs;
}

Pair<Run> SlicedPairs::run_pair(const Pair<Subset>& subsets, Ratios& ratios) {
  const auto start = [&](bool is_base) {
    return is_base ? Player{base_, subsets.base, true, checksums_.base}
                   : Player{changed_, subsets.changed, false, checksums_.changed};
  };
  Player first = start(base_leads_);
  Player second = start(!base_leads_);
  Player& base = base_leads_ ? first : second;
  Player& changed = base_leads_ ? second : first;
  base.await_benchmark();
  changed.await_benchmark();

  const auto place = [&](const Player& player) {
    return player.benchmark() ? std::ranges::find(order_, player.benchmark()) : order_.end();
  };
  while (base.benchmark() || changed.benchmark()) {
    const std::string name = changed.benchmark().value_or("");
    const double tolerance = tolerance_of_(name);
    if (base.benchmark() == changed.benchmark()) {
      if (const std::optional<Change> change = play({&first, &second}, tolerance, coin_)) {
        ratios[name] = std::exp(base_leads_ ? change->median : -change->median);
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
