#pragma once

#include <vector>

namespace kg::gate {

// Of at least one value.
double median(std::vector<double> values);

// The standard error of the median, from the median absolute deviation. 0 for fewer than three values.
double error_of_median(const std::vector<double>& values);

// The standard deviation. Of five or more values, the farthest from the median is left out if it lies more
// than eight deviations from the others, and so on for at most a quarter of them. 0 for fewer than two
// values.
double robust_deviation(std::vector<double> values);

// The value that Student's t exceeds with probability `tail`.
double t_quantile(double degrees_of_freedom, double tail);

}  // namespace kg::gate
