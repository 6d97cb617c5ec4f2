// Whether two times of a benchmark were taken in the same way, and so can be compared.
#pragma once

#include "model/baseline.hpp"

namespace kg::gate {

// pytest-benchmark's timer, unless it is given another.
inline constexpr const char* kDefaultTimer = "perf_counter";

// A greater number of threads is a damaged value, and converting by it could overflow.
inline constexpr double kMostThreads = 1e6;

// By their modes and timers. What either does not record differs from nothing.
bool timed_alike(const Identity& one, const Identity& other);

// Reads as words in "it is timed ...".
std::string describe_timing(const Identity& identity);

// `entry` with its times as the Google Benchmark that measured `now` would have reported them.
Entry in_terms_of(Entry entry, const Identity& now);

}  // namespace kg::gate
