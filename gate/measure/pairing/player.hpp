// One side of a pair in slices. model/slices.hpp has the protocol.
#pragma once

#include <sched.h>

#include <random>

#include "measure/sources/programs.hpp"
#include "support/channel.hpp"

namespace kg::gate {

// A live process, which runs only while it has been asked for something.
class Player {
 public:
  Player(const ProgramSource& source, const Subset& subset, bool is_base);

  // The benchmark that it has set up. Nothing once it has ended.
  [[nodiscard]] const std::optional<std::string>& benchmark() const { return benchmark_; }
  // How many it has set up.
  [[nodiscard]] std::size_t position() const { return position_; }

  void go_on();
  void await_benchmark() { take_benchmark(receive()); }
  void keep_off_interrupts() const;
  // Nothing if the benchmark failed, and the process has gone on.
  std::optional<std::string> ask(std::string_view request);
  Run finish();

 private:
  std::optional<std::string> receive();
  void take_benchmark(const std::optional<std::string>& line);

  const Renames& renames_;
  bool is_base_;
  cpu_set_t interrupted_cores_;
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

// Measures the benchmark that the players have set up, and takes them to their next. Nothing if one fails.
std::optional<Change> play(std::vector<Player*> players, double tolerance, std::mt19937& coin);

}  // namespace kg::gate
