// Numbers and dates as reports print them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kg::gate {

// Four digits in a fitting unit: "3.712 µs", "1.250 ms".
std::string format_time(double microseconds);
// "2.5%" for 0.025.
std::string format_percent(double fraction);
// "+5.0%" for a ratio of 1.05.
std::string format_change(double ratio);
// "3.05 TB/s" for 3.05e12 and "B/s".
std::string format_rate(double per_second, std::string_view unit);
// "1 run", "2 runs".
std::string count_of(std::size_t count, std::string_view noun);

// Six significant digits: far finer than any timing, and short enough to read in a diff.
double round_for_storage(double value);

// YYYY-MM-DD, which sorts as text.
bool is_date(const std::string& text);

}  // namespace kg::gate
