// A straight line through evenly spaced values, by least squares.
#pragma once

#include <span>

namespace kg::gate {

struct FittedLine {
  double start = 0;
  double slope = 0;
  double gain = 0;  // by how much the slope lowers the sum of squared residuals
};

// Of at least two values.
FittedLine fit_line(std::span<const double> values);

}  // namespace kg::gate
