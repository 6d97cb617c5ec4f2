// What benchmark programs measured.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/environment.hpp"

namespace kg::gate {

// Google Benchmark 1.7 cannot skip, so a declared skip travels as an error message that starts like this.
inline constexpr std::string_view kDeclaredSkipPrefix = "declared skip: ";

struct Kernel {
  std::string name;
  int launches = 0;
  std::string grid;
  std::string block;
  int registers = 0;
  int local_bytes = 0;
  int shared_bytes = 0;
  double occupancy = 0;
  std::string code;  // a hash of its instructions; "" if unknown
};

using Counters = std::map<std::string, double>;

// From best to worst.
enum class Ending : std::uint8_t { timed, skipped, error };

// One benchmark, in one or more processes.
struct Measured {
  Ending ending = Ending::timed;
  std::string message;          // of a skip or an error
  std::vector<double> runs_us;  // each process's median
  double error_us = 0;    // the standard error of such a median, from the repetitions inside the process
  std::string full_name;  // with the run settings, as the program's filter sees it
  std::string mode;
  std::string source;  // file:line
  Counters counters;
  std::vector<Kernel> kernels;
};

using Measurements = std::map<std::string, Measured>;

// One process.
struct Run {
  std::string file;
  Environment environment;
  Measurements benchmarks;
};

// Google Benchmark's JSON or NVBench's. Throws InputError if it is neither, or holds no benchmark.
Run parse_run(std::string bytes, const std::string& file);
Run read_run(const std::filesystem::path& path);

// Each benchmark over all the runs that hold it. An error or a skip in one run stands for all.
Measurements combine(const std::vector<Run>& runs);

// A benchmark's name without the settings that Google Benchmark appends, such as /repeats:10.
std::string without_run_settings(std::string_view full_name);

}  // namespace kg::gate
