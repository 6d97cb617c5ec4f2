// How far a series scatters, and how long it stays off its level, with its steps left out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace kg::gate {

struct SeriesNoise {
  double deviation = 0;         // of the narrowest normal distribution whose tails cover the noise
  double correlation_time = 1;  // so many runs tell as much as one independent run

  [[nodiscard]] double variance_of_mean(std::size_t runs) const {
    return deviation * deviation * std::min(1.0, correlation_time / static_cast<double>(runs));
  }
};

// About a running median, which follows steps but also some of a slow wander. Of at least two values.
SeriesNoise noise_about_running_median(const std::vector<double>& values);

// About a straight line through each level. `bounds` holds the starts of the levels, and the end of the last.
SeriesNoise noise_about_levels(const std::vector<double>& values, const std::vector<std::size_t>& bounds);

}  // namespace kg::gate
