#include "formats/named_benchmarks.hpp"

#include <fmt/format.h>

#include "model/error.hpp"

namespace kg::gate {

void check_benchmark_count(std::size_t count) {
  constexpr std::size_t kMostBenchmarks = 200'000;
  if (count > kMostBenchmarks)
    throw InputError{fmt::format("it holds more than the limit of {} benchmarks", kMostBenchmarks)};
}

void NamedBenchmarks::add(const std::string& name, Measured measured) {
  check_benchmark_count(measurements_.size() + 1);
  if (measured.status == RunStatus::timed &&
      (measured.runs_us.empty() || !is_time(measured.runs_us.front()))) {
    measured.end_with(RunStatus::error, "it reported no time above zero");
  }
  if (measured.status != RunStatus::timed) measured.runs_us.clear();
  if (!is_time(measured.error_us)) measured.error_us = 0;
  std::string unique = name;
  if (const auto first = measurements_.find(name); first != measurements_.end()) {
    first->second.ambiguous = measured.ambiguous = true;
    occurrences_.try_emplace(first->second.identity.full_name, 1);
    measured.identity.occurrence = occurrences_[measured.identity.full_name]++;
    while (measurements_.contains(unique)) unique = numbered(name, ++namesakes_[name] + 1);
  }
  if (measured.former_name == unique) measured.former_name.clear();
  measurements_[unique] = std::move(measured);
}

}  // namespace kg::gate
