// Slow calls that are too few to move the median.
#pragma once

#include "judge/conditions.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Whether every process of `now` has a clearly heavier tail than `before` usually has.
bool tail_has_grown(const Measured& before, const Measured& now);

// Whether this one process keeps `tail_has_grown` false, whatever the others show.
bool rules_out_a_tail(const Measured& process);

// For a row whose median has been judged, or that has no reference, in which case `before` is empty.
void judge_tail(Row& row, const Measured& before, const Measured& now, const Conditions& conditions);

}  // namespace kg::gate
