// What benchmark programs measured.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <functional>
#include "model/environment.hpp"
#include "model/reason.hpp"

namespace kg::gate {

// Google Benchmark 1.7 cannot skip, so a declared skip travels as an error message that starts like this.
inline constexpr std::string_view kDeclaredSkipPrefix = "declared skip: ";

// And so does the reason why a trace could not measure a benchmark.
inline constexpr std::string_view kUnmeasuredPrefix = "not measured: ";

// The timing modes of a plain Google Benchmark program. They read as words in "it is timed ...".
inline constexpr const char* kManualTime = "manually";
inline constexpr const char* kHostTime = "on the host";
// A traced benchmark's starts like this, and goes on to say what is left out.
inline constexpr const char* kTracedTime = "by a trace";
// The Python package's. Each of its repetitions is one sample.
inline constexpr const char* kPythonTime = "from Python";
// That of a plain result which is a rate starts like this, and goes on with its unit.
inline constexpr const char* kRateTime = "by its rate in ";

// How many repetitions the kit reports for a benchmark, which is also the fewest samples that it takes.
inline constexpr std::size_t kRepetitions = 10;

// Names the file in which the kit's processes share the checksums of verified results.
inline constexpr const char* kVerifiedVariable = "KERNELGATE_VERIFIED";

// The kit's counter for what the median hides: the mean of a process's samples, over their median.
inline constexpr const char* kTailCounter = "mean_over_median";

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

  bool operator==(const Kernel&) const = default;
};

// Lets another tool find the same launch in another run.
struct LaunchInTrace {
  std::string symbol;
  std::size_t earlier_launches = 0;  // of that symbol

  bool operator==(const LaunchInTrace&) const = default;
};

using Counters = std::map<std::string, double>;

// From best to worst. `unmeasured` is no fault of the code: the card was throttled, or a trace has gaps.
enum class RunStatus : std::uint8_t { timed, skipped, unmeasured, error };

// What makes two measurements those of one benchmark. An empty field is unknown, and differs from nothing.
struct Identity {
  std::string program;
  std::string full_name;       // with the run settings, as the program's filter sees it
  std::size_t occurrence = 0;  // how many benchmarks of that full name come before it
  std::string mode;            // how it is timed
  std::string timer;           // the clock that pytest-benchmark read
  // Google Benchmark before 1.9 divided a time by the number of threads. Known only with several threads.
  double threads = 1;
  std::optional<bool> divided_by_threads;

  bool operator==(const Identity&) const = default;
  [[nodiscard]] bool is_traced() const { return mode.starts_with(kTracedTime); }
};

// An axis of an NVBench state: what its name leaves open, and selecting the state again needs.
struct Axis {
  std::string name;
  bool is_text = false;
  bool has_one_value = false;
  std::optional<double> real;  // the value, if it is a real number, which the state's name rounds

  bool operator==(const Axis&) const = default;
};

// One benchmark, in one or more processes.
struct Measured {
  RunStatus status = RunStatus::timed;
  std::string message;  // why it has no time
  std::vector<std::string> other_errors;
  std::vector<double> runs_us;  // each process's median
  double error_us = 0;    // the standard error of such a median, from the repetitions inside the process
  double iterations = 0;  // of Google Benchmark's timed loop; 0 if unknown
  Identity identity;
  bool ambiguous = false;   // its name alone does not tell it from another's
  std::string former_name;  // what the first release called it, where that differs
  std::string source;       // file:line
  std::vector<Axis> axes;
  Counters counters;
  std::vector<Kernel> kernels;
  std::map<std::string, std::string> autotuned;  // the configuration that was chosen, by the kernel
  std::map<std::string, double> spent_us;        // by a trace: on each kernel, and on the parts in counts.hpp
  std::map<std::string, LaunchInTrace> launch_of;  // by a trace: one of each kernel; no file holds it
  std::optional<Reason> why_untraced;              // if a budget asked for its counts in vain

  bool operator==(const Measured&) const = default;
  // Keeps the worst status, with its first message.
  void end_with(RunStatus worse, const std::string& why);
  [[nodiscard]] bool has_a_message() const { return message.find_first_not_of(" \t\n") != std::string::npos; }
  // 0 if it has none of that name.
  [[nodiscard]] double counter(const char* name) const;
};

// By the name that reports, baselines and the policy use.
using Measurements = std::map<std::string, Measured>;

// One process.
struct Run {
  std::string file;
  Environment environment;
  Measurements benchmarks;
  bool covers_several_devices = false;
  bool lacks_ranges = false;           // it is a trace, and its one benchmark is the whole program
  std::vector<std::string> announced;  // the benchmarks that can take turns in slices, if it was asked

  // Null unless that benchmark ran and gave a time.
  [[nodiscard]] const Measured* timed(const std::string& name) const;
};

// Between a femtosecond and 30 years, so that ratios and squares of times stay finite.
bool is_time(double microseconds);

// "copy", "copy #2", "copy #3": the names of benchmarks or kernels that share one. `count` starts at 1.
std::string numbered(const std::string& name, std::size_t count);

// A benchmark's name without the settings that Google Benchmark appends, such as /repeats:10. An argument can
// look like a setting. `is_argument` is asked about each such part, from the last.
std::string without_run_settings(std::string_view full_name,
                                 const std::function<bool(std::string_view)>& is_argument = nullptr);

}  // namespace kg::gate
