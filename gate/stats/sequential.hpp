// The one rule for times, ratios, counters and bisection: repeated confidence intervals, with the risk of
// each kind of error shared out among the looks. docs/statistics.md explains it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kg::gate {

// The numbers of runs after which the results are looked at. A run is a process, or a pair of them. Nothing
// passes on fewer than the first, which all miss a slowdown in half of the processes one time in 16.
inline constexpr std::array<std::size_t, 10> kLooks{4, 5, 7, 10, 14, 20, 28, 40, 56, 80};

// The chance that unchanged code fails, over all the looks and all the benchmarks of a suite.
inline constexpr double kFalseAlarmRisk = 0.0005;
// The same for result files. There may be only one, so the same risk would leave no power.
inline constexpr double kFalseAlarmRiskOfFiles = 0.05;
// The chance that a slowdown of the detectable size does not fail. Half of it is for passing too early.
inline constexpr double kMissRisk = 0.1;

// A card with two speeds is slow in five processes of five too often, however well those agree. So a
// failure needs ten runs, unless the slowdown is clearly beyond what a second speed explains. Then five do.
inline constexpr std::size_t kRunsToConfirm = 10;
inline constexpr double kObviousSlowdown = 0.25;
// Among fewer runs, an outlier cannot be told from a slowdown that comes and goes.
inline constexpr std::size_t kRunsToDropOutliers = 14;

// The first look after that many runs.
std::size_t next_look(std::size_t runs);

// How the runs come about.
struct Design {
  enum class Kind : std::uint8_t {
    sequential,  // they are made until the rule is satisfied
    fixed,       // the gate has made all that there will be
    files        // a user has, and there may be very few
  };

  Kind kind = Kind::sequential;
  std::size_t comparisons = 1;                  // that share the risk of a false alarm
  std::size_t affordable_runs = kLooks.back();  // within the time limit
};

// By how much the runs are worse than their reference, in any unit. Times are in logarithms.
struct Difference {
  double mean = 0;
  double deviation = 0;  // of one run
  std::size_t runs = 0;
  std::size_t outliers = 0;  // among the runs; the mean and the deviation leave them out
  // The runs behind a reference that was measured apart, and so has an error of its own. 0 for pairs.
  std::size_t reference_runs = 0;
  // What other runs have added to the knowledge of the deviation.
  std::size_t more_degrees_of_freedom = 0;
};

// Of at least one run.
Difference difference_of(const std::vector<double>& excesses, const Design& design);

// The same with no outlier left out.
Difference difference_of_all(const std::vector<double>& excesses);

// What a difference is held to, in its unit.
struct Threshold {
  double tolerance = 0;  // a difference within it passes
  double must_see = 0;   // a larger one must be ruled out for a pass. It is 0 for a hard limit.
  double obvious = 0;    // kObviousSlowdown in this unit
  // How much of the difference may be the card's doing, and how much the card may hide.
  double bias_up = 0;
  double bias_down = 0;
};

// What more runs would be for, from the least pressing.
enum class Need : std::uint8_t {
  none,
  precision,  // it passes as it is, but a smaller slowdown could still be found
  verdict,    // it has none yet, or will probably fail
  minimum     // the rule does not apply to so few runs
};

struct TestResult {
  enum class Kind : std::uint8_t { worse, inconclusive, within, better };

  Kind kind = Kind::inconclusive;
  Need need = Need::none;
  double half_width = 0;
  double low = 0;  // the confidence interval, widened by the bias
  double high = 0;
  double detectable = 0;  // a difference that would have been found worse nine times in ten

  [[nodiscard]] bool passes() const { return kind == Kind::within || kind == Kind::better; }
};

// Of the 90% confidence interval, which holds at all the looks together.
double half_width(const Difference& difference, const Design& design);

TestResult test(const Difference& difference, const Threshold& threshold, const Design& design);

}  // namespace kg::gate
