// The readers behind parse_run.
#pragma once

#include <optional>
#include <unordered_map>

#include "formats/json.hpp"
#include "model/run.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Kernel, name, launches, grid, block, registers, local_bytes,
                                                shared_bytes, occupancy, code)

// Takes rows one at a time, so that a large file is never held as a tree.
class GoogleBenchmarkRows {
 public:
  void add(const Json& row);
  Measurements finish();

 private:
  struct Group {
    Measured measured;
    std::vector<double> repetitions_us;
    std::optional<double> median_us;
    std::optional<double> mean_us;
    double deviation_us = 0;
    double repetitions = 1;
    std::map<std::string, std::vector<double>> counters;
  };
  Group& group_for(const Json& row, const std::string& full_name);
  static void add_time(Group& group, const Json& row, const std::string& aggregate);

  std::vector<Group> groups_;
  std::unordered_map<std::string, std::size_t> index_;
};

Environment google_benchmark_environment(const Json& context);

Run read_nvbench(const Json& document);

// Adds a benchmark. A name that is taken gets " #2", " #3" and so on. A time that is not above zero becomes
// an error.
class MeasurementsBuilder {
 public:
  void add(const std::string& name, Measured measured);
  Measurements take() { return std::move(measurements_); }

 private:
  Measurements measurements_;
  std::unordered_map<std::string, std::size_t> repeats_;
};

// Keeps the worst ending, with its first message.
void end_with(Measured& measured, Ending ending, const std::string& message);

// Between a femtosecond and 30 years, so that ratios and squares of times stay finite.
bool is_time(double microseconds);

}  // namespace kg::gate
