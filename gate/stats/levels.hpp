// A series cut into levels at its change points, by seeded binary segmentation.
#pragma once

#include "stats/noise.hpp"

namespace kg::gate {

// The starts of the levels, and the end of the last.
using Bounds = std::vector<std::size_t>;

class Levels {
 public:
  // Looks for change points between those that are `known`. Of at least three values.
  Levels(std::vector<double> values, const Bounds& known);

  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  // These compare the values from `begin` to `at` with those from `at` to `end`.
  // The difference of their means, in standard errors and without its sign.
  [[nodiscard]] double z_score(std::size_t begin, std::size_t at, std::size_t end) const;
  // How much better a step fits than the fitted slope, in standard errors. 0 if it fits no better.
  [[nodiscard]] double lead_over_slope(std::size_t begin, std::size_t at, std::size_t end) const;
  // Half the width of a confidence interval for `at`, in runs.
  [[nodiscard]] std::size_t margin_of_place(std::size_t begin, std::size_t at, std::size_t end) const;

 private:
  struct Split {
    std::size_t at = 0;
    double gain = 0;
  };

  [[nodiscard]] double rise(std::size_t begin, std::size_t at, std::size_t end) const;
  // By how much a step at `at` lowers the sum of squared residuals.
  [[nodiscard]] double gain(std::size_t begin, std::size_t at, std::size_t end) const;
  // The z-score over its critical value: 1 or more for a change point.
  [[nodiscard]] double significance(std::size_t begin, std::size_t at, std::size_t end) const;
  [[nodiscard]] Split best_split(std::size_t begin, std::size_t end) const;
  // The best significant split of any window, or none, with `at` 0.
  [[nodiscard]] Split best_seeded_split(std::size_t begin, std::size_t end) const;
  void add_change_points();
  void place_change_points(const Bounds& known);
  // Returns whether any was dropped.
  bool drop_insignificant(const Bounds& known);

  std::vector<double> values_;
  std::vector<double> sums_{0};  // of the values before each place
  SeriesNoise noise_;
  Bounds bounds_;
};

}  // namespace kg::gate
