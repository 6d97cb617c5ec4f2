#include "check/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "check/comparison_rules.hpp"
#include "check/notice.hpp"
#include "check/numbers.hpp"

namespace kg::detail {

std::vector<Window> sample_windows(std::size_t count, std::size_t most, std::uint64_t seed,
                                   const std::vector<std::size_t>& must_include, std::size_t most_windows) {
  if (count == 0) return {};
  if (count <= most) return {{0, count}};

  // Each window is one copy from the device, so their number is capped and their width grows.
  const std::size_t strata = std::clamp<std::size_t>(most, 1, most_windows);
  const std::size_t width = std::max<std::size_t>(most / strata, 1);
  const std::size_t stratum = count / strata;
  std::vector<Window> wanted;
  wanted.reserve(strata);
  for (std::size_t i = 0; i < strata; ++i) {
    wanted.push_back({i * stratum + random_bits(mix(seed), i) % (stratum - width + 1), width});
  }

  std::vector<std::size_t> edges = must_include;
  edges.insert(edges.end(), {0, count - 1});
  for (std::size_t power = std::size_t{1} << 28U; power != 0 && power < count; power *= 2) {
    edges.push_back(power);
  }
  const std::size_t reach = std::max<std::size_t>(width, 32);
  for (const std::size_t edge : edges) {
    const std::size_t first = edge - std::min(edge, reach);
    wanted.push_back({first, std::min(edge + reach, count) - first});
  }

  std::ranges::sort(wanted, {}, &Window::first);
  std::vector<Window> merged;
  for (const Window& window : wanted) {
    if (merged.empty() || window.first > merged.back().first + merged.back().count) {
      merged.push_back(window);
    } else {
      merged.back().count = std::max(merged.back().count, window.first + window.count - merged.back().first);
    }
  }
  return merged;
}

std::size_t samples_to_take(const CompareOptions& options) {
  const bool by_default = options.samples == kDefaultSamples;
  const std::size_t samples =
      by_default && RulesScope::current().benchmark ? options.benchmark_samples : options.samples;
  if (samples == 0) throw std::invalid_argument("a comparison needs at least one sample");
  return samples;
}

std::vector<Window> announced_windows(const std::string& name, std::size_t count,
                                      const CompareOptions& options,
                                      const std::vector<std::size_t>& must_include) {
  std::vector<Window> windows = sample_windows(count, samples_to_take(options), sample_seed(), must_include);
  std::size_t taken = 0;
  for (const Window& window : windows) taken += window.count;
  if (taken < count) {
    notice(fmt::format("{}: sampled {} of {} ({})", name, taken, count, sample_seed_setting()));
  }
  return windows;
}

std::string sample_seed_setting() {
  return fmt::format("KERNELGATE_SAMPLE_SEED={}", sample_seed());
}

}  // namespace kg::detail

std::vector<kg::Window> kg::sample_of(const std::string& name, std::size_t count,
                                      const CompareOptions& options) {
  return detail::announced_windows(name, count, options, {});
}
