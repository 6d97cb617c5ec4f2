// A series of times, made comparable between cards.
#pragma once

#include "model/history.hpp"

namespace kg::gate {

// The logarithms of the times, without the differences between cards that take turns. Of at least one point.
std::vector<double> log_times(const std::vector<Point>& points, const std::vector<PastSetup>& runs);

}  // namespace kg::gate
