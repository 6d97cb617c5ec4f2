#include "stats/noise.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "model/statistics.hpp"
#include "stats/fitted_line.hpp"

namespace kg::gate {
namespace {

// An excursion is a stretch of residuals of one sign. A few high ones may be real changes, but what happens
// more often is noise. So the highest few are cut to the height of the next.
void clip_rare_excursions(std::vector<double>& residuals) {
  const std::size_t rare = 2 + residuals.size() / 1000;
  std::vector<double> heights(rare + 1);
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    if (i > 0 && residuals[i] * residuals[i - 1] <= 0) heights.push_back(0);
    heights.back() = std::max(heights.back(), std::abs(residuals[i]));
  }
  std::ranges::nth_element(heights, heights.begin() + static_cast<std::ptrdiff_t>(rare), std::greater{});
  for (double& residual : residuals) residual = std::clamp(residual, -heights[rare], heights[rare]);
}

double sum_of_squares(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

// The standard deviation, or more where a rare second speed or a heavy tail needs it: at most a share of
// 2 exp(-z² / 2) of the residuals may lie z deviations out.
double covering_deviation(const std::vector<double>& residuals) {
  const auto count = static_cast<double>(residuals.size());
  double deviation = std::sqrt(sum_of_squares(residuals) / count);
  std::vector<double> tail;
  for (const double residual : residuals) {
    if (std::abs(residual) > deviation) tail.push_back(std::abs(residual));
  }
  std::ranges::sort(tail, std::greater{});
  for (std::size_t i = 0; i < tail.size(); ++i)
    deviation =
        std::max(deviation, tail[i] / std::sqrt(2 * std::log(2 * count / static_cast<double>(i + 1))));
  return deviation;
}

// By an AR(1) model. Each fitted parameter biases the autocorrelation down, which is added back.
double correlation_time(const std::vector<double>& residuals, std::size_t parameters) {
  const auto count = static_cast<double>(residuals.size());
  const double squares = sum_of_squares(residuals);
  if (squares == 0) return 1;
  double correlation =
      std::inner_product(residuals.begin() + 1, residuals.end(), residuals.begin(), 0.0) / squares;
  correlation += static_cast<double>(parameters) * (1 + correlation) / count;
  correlation = std::clamp(correlation, 0.0, 1 - 1 / count);
  return (1 + correlation) / (1 - correlation);
}

// Clips the residuals in place.
SeriesNoise clip_and_measure(std::vector<double>& residuals, std::size_t parameters) {
  clip_rare_excursions(residuals);
  return {covering_deviation(residuals), correlation_time(residuals, parameters)};
}

// Fast noise hides the autocorrelation of a slow wander or of a rare speed that persists. The means of
// batches of a few runs still show it.
SeriesNoise noise_in(std::vector<double> residuals, std::size_t parameters) {
  constexpr std::size_t kBatch = 4;
  constexpr std::size_t kFewestBatches = 16;
  SeriesNoise noise = clip_and_measure(residuals, parameters);
  std::vector<double> means(residuals.size() / kBatch);
  if (means.size() < kFewestBatches || noise.deviation == 0) return noise;
  for (std::size_t i = 0; i < means.size() * kBatch; ++i) means[i / kBatch] += residuals[i] / kBatch;
  const SeriesNoise batches = clip_and_measure(means, parameters);
  noise.correlation_time =
      std::max(noise.correlation_time,
               kBatch * batches.correlation_time * std::pow(batches.deviation / noise.deviation, 2));
  return noise;
}

// Half of the differences between neighbours lie within 0.954 deviations, if the noise is normal and
// independent.
double deviation_between_neighbours(const std::vector<double>& values) {
  std::vector<double> jumps;
  for (std::size_t i = 1; i < values.size(); ++i) jumps.push_back(std::abs(values[i] - values[i - 1]));
  return median(std::move(jumps)) / 0.954;
}

}  // namespace

SeriesNoise noise_about_running_median(const std::vector<double>& values) {
  constexpr double kLeastDeviation = 0.0005;  // for times that repeat exactly
  // The median ignores excursions of up to so many runs.
  const std::size_t reach = std::min<std::size_t>(values.size() / 4, 7);
  std::vector<double> residuals;
  std::vector<double> window;  // sorted
  for (std::size_t i = 0, next = 0; i < values.size(); ++i) {
    for (; next < std::min(i + reach + 1, values.size()); ++next)
      window.insert(std::ranges::lower_bound(window, values[next]), values[next]);
    if (i > reach) window.erase(std::ranges::lower_bound(window, values[i - reach - 1]));
    residuals.push_back(values[i] -
                        std::midpoint(window[(window.size() - 1) / 2], window[window.size() / 2]));
  }
  SeriesNoise noise = noise_in(std::move(residuals), 0);
  // On a steep slope each value is its own median, and leaves no residual.
  noise.deviation = std::max({noise.deviation, deviation_between_neighbours(values), kLeastDeviation});
  return noise;
}

SeriesNoise noise_about_levels(const std::vector<double>& values, const std::vector<std::size_t>& bounds) {
  std::vector<double> residuals;
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    const auto level = std::span{values}.subspan(bounds[i], bounds[i + 1] - bounds[i]);
    const FittedLine line = fit_line(level);
    for (std::size_t k = 0; k < level.size(); ++k)
      residuals.push_back(level[k] - line.start - line.slope * static_cast<double>(k));
  }
  // Each level has a start, a mean and a slope.
  return noise_in(std::move(residuals), 3 * (bounds.size() - 1));
}

}  // namespace kg::gate
