#include "model/counts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kg::gate {
namespace {

constexpr std::string_view kMost = "most_";

}  // namespace

std::string most_of(std::string_view counter) {
  return std::string{kMost}.append(counter);
}

bool is_traced_count(std::string_view counter) {
  if (counter.starts_with(kMost)) counter.remove_prefix(kMost.size());
  return std::ranges::find(kCounts, counter, &CountWords::counter) != kCounts.end();
}

bool is_in_bytes(std::string_view counter) {
  return counter.find("bytes") != std::string_view::npos;
}

std::string format_count(std::string_view counter, double value) {
  if (!is_in_bytes(counter))
    return value == std::round(value) || std::abs(value) >= 1e4 ? fmt::format("{:.15g}", std::round(value))
                                                                : fmt::format("{:.5g}", value);
  constexpr std::array kPrefixes{"", "k", "M", "G", "T"};
  std::size_t prefix = 0;
  for (; prefix + 1 < kPrefixes.size() && std::abs(value) >= 999.95; ++prefix) value /= 1000;
  return fmt::format("{:.4g} {}B{}", value, kPrefixes.at(prefix),
                     counter.ends_with("_per_second") ? "/s" : "");
}

}  // namespace kg::gate
