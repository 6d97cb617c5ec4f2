#include "stats/fitted_line.hpp"

#include "model/statistics.hpp"

namespace kg::gate {

FittedLine fit_line(std::span<const double> values) {
  const double middle = static_cast<double>(values.size() - 1) / 2;
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double offset = static_cast<double>(i) - middle;
    products += offset * values[i];
    squares += offset * offset;
  }
  const double slope = products / squares;
  return {.start = mean(values) - slope * middle, .slope = slope, .gain = slope * products};
}

}  // namespace kg::gate
