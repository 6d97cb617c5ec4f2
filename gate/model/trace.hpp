// All that a traced command did, and how to divide it into benchmarks.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/trace_log.hpp"

namespace kg::gate {

// A range of this name is left out, with all that happens inside it.
inline constexpr const char* kWarmupRange = "warmup";

struct TraceOptions {
  std::string name = "program";     // of the one benchmark of a command without ranges
  std::vector<std::string> ranges;  // patterns for those that count; none means all
  std::vector<std::string> skipped;
  std::size_t warmup_passes = 1;
  bool ignores_ranges = false;

  bool operator==(const TraceOptions&) const = default;
};

struct Trace {
  // Ranges, waits, graph launches, work and memory. Work and memory have the time and the thread of the call
  // that caused them. All but work name their process in `start`. Memory has in `end` what that process then
  // holds on the device.
  std::vector<Event> events;
  std::vector<std::string> texts;
  std::size_t processes = 0;
  bool started_cuda = false;
  bool saw_all_memory = true;
  std::set<std::string> problems;  // why it is not complete
  std::set<std::string> python_libraries;
  std::set<std::string>
      parent_kernels;  // the symbols of those that can launch work, of which CUPTI tells nothing
};

}  // namespace kg::gate
