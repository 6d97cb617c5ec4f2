// Puts a benchmark's times to the sequential rule.
#pragma once

#include "judge/assessment.hpp"

namespace kg::gate {

// Fills the row of a benchmark that has a time on both sides.
void assess_time(Assessed<Row>& row, const Assessment& assessment, const Entry& entry, const Measured& now);

// Notes a heavy tail that the reference cannot judge, because it has no such figure.
void note_unjudged_tail(Row& row, const Measured& before, const Measured& now);

// The logarithm of `now` over `baseline`, for runs that were made apart.
Difference difference_from(const Measured& baseline, const Measured& now, const Design& design);

// `tolerance` is a fraction of the time.
Threshold threshold_of_time(double tolerance, const Limits& limits);

}  // namespace kg::gate
