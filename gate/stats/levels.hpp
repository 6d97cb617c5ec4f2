// A series of times, cleaned of what is no change of level.
#pragma once

#include "model/history.hpp"

namespace kg::gate {

// The logarithms of the times, without the differences between cards that take turns and without single
// disturbed runs. Any stretch's mean is had at once.
class Levels {
 public:
  // Of at least three points.
  Levels(const std::vector<Point>& points, const std::vector<PastSetup>& runs);

  [[nodiscard]] std::size_t size() const { return sums_.size() - 1; }
  [[nodiscard]] double noise() const { return noise_; }
  [[nodiscard]] double mean(std::size_t begin, std::size_t end) const {
    return (sums_[end] - sums_[begin]) / static_cast<double>(end - begin);
  }
  // Of the mean from `at` to `end` over that from `begin` to `at`.
  [[nodiscard]] double rise(std::size_t begin, std::size_t at, std::size_t end) const {
    return mean(at, end) - mean(begin, at);
  }
  // The same in standard errors, without its sign.
  [[nodiscard]] double evidence(std::size_t begin, std::size_t at, std::size_t end) const;
  // That of a straight line from `begin` to `end`.
  [[nodiscard]] double evidence_of_slope(std::size_t begin, std::size_t end) const;

 private:
  std::vector<double> sums_{0};
  double noise_ = 0;
};

}  // namespace kg::gate
