// Collects the benchmarks of one result file.
#pragma once

#include <unordered_map>

#include "model/run.hpp"

namespace kg::gate {

// Throws InputError past the most benchmarks that a file may hold.
void check_benchmark_count(std::size_t count);

class NamedBenchmarks {
 public:
  // A name that is taken gets " #2", " #3" and so on. A time that is not above zero becomes an error.
  void add(const std::string& name, Measured measured);
  Measurements take() { return std::move(measurements_); }

 private:
  Measurements measurements_;
  std::unordered_map<std::string, std::size_t> namesakes_;
  std::unordered_map<std::string, std::size_t> occurrences_;
};

}  // namespace kg::gate
