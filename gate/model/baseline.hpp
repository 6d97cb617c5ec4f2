// Accepted times, and the history of accepting them. docs/formats.md describes the file.
#pragma once

#include <optional>

#include "model/run.hpp"

namespace kg::gate {

inline constexpr int kBaselineFormat = 1;
inline constexpr std::size_t kRunsForABaseline = 5;

struct Entry {
  Measured measured;
  double best_us = 0;  // the best time ever accepted
  Environment
      measured_under;  // where the driver or toolkit was not the file's, after an update of other entries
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

  bool operator==(const Acceptance&) const = default;
};

struct Baseline {
  Environment environment;
  std::map<std::string, Entry> benchmarks;
  std::vector<Acceptance> history;

  [[nodiscard]] Environment environment_of(const Entry& entry) const;
};

Baseline parse_baseline(std::string bytes, const std::string& file);
// Nothing if there is no such file.
std::optional<Baseline> read_baseline(const std::filesystem::path& path);
std::string format_baseline(const Baseline& baseline);

// What a baseline keeps of a measurement. Its time is its best so far.
Entry make_entry(const Measured& measured);

// Throws InputError if the runs differ in hardware, driver or toolkit.
Environment common_environment(const std::vector<Run>& runs);

Acceptance make_acceptance(const Environment& environment, const std::string& date,
                           const std::string& reason);

// A new baseline from runs without errors. Of `previous` it keeps only the history.
Baseline record(const std::vector<Run>& runs, const std::optional<Baseline>& previous,
                const std::string& date, const std::string& reason);

}  // namespace kg::gate
