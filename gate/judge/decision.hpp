// The rule that calls a benchmark slower. docs/verdicts.md works through it by hand.
#pragma once

#include "judge/conditions.hpp"
#include "model/policy.hpp"
#include "model/run.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// How much of a change may be the card's doing and not the code's: the most that it can have slowed the time
// by, and sped it up by, as factors.
struct Slack {
  double slower = 1;
  double faster = 1;
  std::string cause;
};

struct Decision {
  Status status = Status::undecided;  // ok, faster, slower or undecided
  bool open = false;                  // more runs could change it
  bool likely_slower = false;         // beyond the allowance even with the benefit of the doubt
  bool blinded_by_the_card = false;
  double baseline_us = 0;
  double new_us = 0;
  double allowance_us = 0;   // a change within it is accepted
  double margin_us = 0;      // a change within it could be noise
  double detectable_us = 0;  // the smallest slowdown that would have been seen
  std::string note;
};

// The slowdown that the policy accepts.
double allowance_us(double time_us, const Limits& limits);
double paired_allowance_us(double time_us, const Limits& limits);

// Whether the accepted `time_us` is further from the best accepted time than the limits allow.
bool has_drifted(double time_us, double best_us, const Limits& limits);

// The slowdown that these runs, as a baseline, would hide however long a gate measured.
double blur_us(const Measured& baseline);

Decision decide(const Measured& baseline, const Measured& now, const Limits& limits,
                const Conditions& conditions, const Slack& slack = {});

// For runs that were made in pairs on one card: the i-th of `base_us` beside the i-th of `changed_us`.
Decision decide_paired(const std::vector<double>& base_us, const std::vector<double>& changed_us,
                       const Limits& limits, const Conditions& conditions);

// The half-width of an interval around the mean of `values`, by the same standard. 0 for one value.
double margin_of_mean(const std::vector<double>& values, const Conditions& conditions);
// A card that is slow in one process of four is so in all of five too often, however well they agree.
inline constexpr std::size_t kRunsToBeSure = 10;
// Whether so many runs may call something slower.
bool enough_to_fail(std::size_t runs, const Budget& budget);

// Fills a row's times, ratio and bands.
void fill_row(Row& row, const Decision& decision);
// For a time that the policy does not gate. There is no doubt about a verdict that is not given.
void only_report(Row& row);

}  // namespace kg::gate
