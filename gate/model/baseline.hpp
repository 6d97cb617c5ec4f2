// Accepted times, and the history of accepting them. docs/formats.md describes the file.
#pragma once

#include <optional>

#include "model/run.hpp"

namespace kg::gate {

inline constexpr std::size_t kRunsForABaseline = 5;

struct Entry {
  Measured measured;
  double best_us = 0;  // the best time ever accepted
  // Where the driver, the toolkit or the commit was not the file's, after an update of other entries.
  Environment measured_under;
  // The time on each card of the model that has been taken in, by its UUID, as a ratio to the time above.
  std::map<std::string, double> cards;

  bool operator==(const Entry&) const = default;
};

// One change to the file.
struct Acceptance {
  std::string date;
  std::string commit;
  std::string driver;
  std::string toolkit;
  std::string reason;
  std::map<std::string, double> times_us;  // of the entries that changed
  std::vector<std::string> removed;
  std::vector<std::string> counters_loosened;  // the entries whose budgets now let more through

  bool operator==(const Acceptance&) const = default;
};

struct Baseline {
  Environment environment;
  std::map<std::string, Entry> benchmarks;
  std::vector<Acceptance> history;

  [[nodiscard]] Environment environment_of(const Entry& entry) const;
};

}  // namespace kg::gate
