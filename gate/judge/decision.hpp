// The rule that calls a benchmark slower. docs/verdicts.md works through it by hand.
#pragma once

#include <cstddef>

#include "model/policy.hpp"
#include "model/run.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

struct Decision {
  Status status = Status::undecided;  // ok, faster, slower or undecided
  double baseline_us = 0;
  double new_us = 0;
  double allowance_us = 0;  // a change within it is accepted
  double margin_us = 0;     // a change within it could be noise
  std::string doubt;        // why it is undecided

  [[nodiscard]] double detectable_us() const;
};

// The slowdown that is accepted over these baseline runs.
double allowance_us(const Measured& baseline, const Limits& limits);

// Whether the accepted `time_us` is further from the best accepted time than the limits allow.
bool has_drifted(double time_us, double best_us, const Limits& limits);

// `suite_size` is the number of benchmarks that share the chance of a false alarm.
Decision decide(const Measured& baseline, const Measured& now, const Limits& limits, std::size_t suite_size);

// For runs that were made in pairs on one card: the i-th run of `base` beside the i-th of `changed`.
Decision decide_paired(const Measured& base, const Measured& changed, const Limits& limits,
                       std::size_t suite_size);

// The half-width of an interval around the median of `values`, by the same standard. 0 for one value.
double margin_of_median(const std::vector<double>& values, std::size_t suite_size);

// Fills a row's times, ratio and bands.
void fill_row(Row& row, const Decision& decision);

}  // namespace kg::gate
