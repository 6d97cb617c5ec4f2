#include "measure/pairing/player.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "measure/cards/interrupts.hpp"
#include "measure/pairing/enough_slices.hpp"
#include "model/slices.hpp"
#include "model/statistics.hpp"

namespace kg::gate {
namespace {

using Clock = std::chrono::steady_clock;

// Nothing if one of the players fails.
std::optional<Change> alternate(const std::vector<Player*>& players, double tolerance, std::mt19937& coin) {
  auto start = Clock::now();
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
    // A program may use its first slice to find out how to time the benchmark.
    if (!is_warm) start = std::max(start, Clock::now() - std::chrono::milliseconds{10});
  }
  return Change{median(changes), error_of_median(changes)};
}

}  // namespace

Player::Player(const ProgramSource& source, const Subset& subset, bool is_base)
    : renames_(source.program().renames),
      is_base_(is_base),
      interrupted_cores_(gpu_interrupt_cores()),
      process_(source.program(), source.placement(), subset, {Turns::Kind::in_slices, channel_.other_end()}) {
  channel_.close_other_end();
}

void Player::go_on() {
  channel_.send(kNext);
}

void Player::keep_off_interrupts() const {
  keep_other_threads_off(interrupted_cores_, process_.id());
}

std::optional<std::string> Player::ask(std::string_view request) {
  channel_.send(request);
  timing_ = benchmark_;
  std::optional<std::string> answer = receive();
  if (answer) timing_.reset();
  if (answer && !answer->starts_with(kReady)) return answer;
  take_benchmark(answer);
  return std::nullopt;
}

Run Player::finish() {
  try {
    return process_.finish();
  } catch (const Stop& stop) {
    const std::string opening = timing_ ? fmt::format("While {} was timed: ", *timing_) : "";
    if (is_base_) throw BaseFailed{"In the base build: " + opening + stop.what()};
    throw stop.after(opening);
  }
}

std::optional<std::string> Player::receive() {
  bool has_time = true;
  std::optional<std::string> line = channel_.receive([&] { return has_time = process_.attend(); });
  // The other side's time has run out with it, so this one must be blamed first.
  if (!has_time) finish();
  return line;
}

void Player::take_benchmark(const std::optional<std::string>& line) {
  benchmark_ = line ? std::optional{renames_.benchmark(line->substr(std::min(line->size(), kReady.size())))}
                    : std::nullopt;
  ++position_;
}

std::optional<Change> play(std::vector<Player*> players, double tolerance, std::mt19937& coin) {
  std::map<Player*, std::size_t> positions;
  for (Player* player : players) positions[player] = player->position();
  const auto has_left = [&](Player* player) { return player->position() != positions.at(player); };
  const std::optional<Change> change = alternate(players, tolerance, coin);
  std::erase_if(players, has_left);
  if (!change && !players.empty()) alternate(players, tolerance, coin);
  for (Player* player : players) {
    if (!has_left(player)) player->ask(kCheck);
  }
  std::erase_if(players, has_left);
  // References and set-ups are slow and not timed, so both sides do them at once.
  for (Player* player : players) player->go_on();
  for (Player* player : players) player->await_benchmark();
  return change;
}

}  // namespace kg::gate
