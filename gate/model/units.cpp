#include "model/units.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>

namespace kg::gate {

std::string format_time(double microseconds) {
  constexpr std::array kUnits{"ns", "µs", "ms", "s"};
  double value = microseconds * 1000;
  std::size_t unit = 0;
  for (; unit + 1 < kUnits.size() && value >= 999.95; ++unit) value /= 1000;
  const int decimals = 1 + static_cast<int>(value < 99.995) + static_cast<int>(value < 9.9995);
  return fmt::format("{:.{}f} {}", value, decimals, kUnits.at(unit));
}

std::string format_percent(double fraction) {
  return fmt::format("{:.1f}%", 100 * fraction);
}

std::string format_change(double ratio) {
  // Adding zero turns -0.0 into +0.0.
  return fmt::format("{:+.1f}%", std::round(1000 * (ratio - 1)) / 10 + 0.0);
}

std::string format_rate(double per_second, std::string_view unit) {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (; prefix + 1 < kPrefixes.size() && per_second >= 999.5; ++prefix) per_second /= 1000;
  return fmt::format("{:.3g} {}{}", per_second, kPrefixes.at(prefix), unit);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

double round_for_storage(double value) {
  return std::strtod(fmt::format("{:.5e}", value).c_str(), nullptr);
}

bool is_date(const std::string& text) {
  const auto fits = [](char character, char form) {
    return form == '-' ? character == '-' : character >= '0' && character <= '9';
  };
  if (!std::ranges::equal(text, std::string_view{"0000-00-00"}, fits)) return false;
  return (std::chrono::year{std::stoi(text)} / std::stoi(text.substr(5, 2)) / std::stoi(text.substr(8, 2)))
      .ok();
}

}  // namespace kg::gate
