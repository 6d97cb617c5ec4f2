// What a test does on the GPU, and the delays under which it runs.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/delays.hpp"

namespace kg::gate {

// What can be delayed: a kernel at its sites, or a kind of call on its stream.
struct Target {
  std::uint64_t key = 0;
  bool is_a_call = false;
  std::string name;                              // a kernel's symbol, or the driver's function
  std::string cubin;                             // "" without line information
  std::uint64_t uses = 0;                        // in the process that has the most
  std::map<std::uint32_t, SiteKind> sites;       // those that it reached, by their offsets
  std::map<std::uint32_t, std::string> callees;  // that have such sites, by their first offsets
};

// Of all the processes of one run.
struct Activity {
  bool has_copies_in_a_graph = false;
  std::vector<Target> targets;      // in the order of first use
  std::set<std::string> unpatched;  // the symbols of the other kernels
  std::size_t streams = 0;
  std::uint64_t delays = 0;        // launches and calls that got one
  std::set<std::string> problems;  // of the sanitizer's API
  std::set<std::string> refusals;  // of launches, for what patching may have caused

  // Null if there is none.
  [[nodiscard]] const Target* find(std::uint64_t key) const {
    for (const Target& target : targets) {
      if (target.key == key) return &target;
    }
    return nullptr;
  }
};

using Schedule = std::vector<ScheduledDelay>;

}  // namespace kg::gate
