// What a run against a base commit has found out before anything runs.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>
#include "model/coverage.hpp"

namespace kg::gate {

// They make a CTest run, or `kernelgate run`, one against that revision, and of everything.
inline constexpr const char* kBaseVariable = "KERNELGATE_BASE";
inline constexpr const char* kAllVariable = "KERNELGATE_ALL";

// The files that tell two builds apart. Neither side may open the other's.
struct Isolation {
  std::vector<std::string> changed;
  std::vector<std::string> base;
  // The inputs of the base's that are made from the change, each with its source.
  std::map<std::string, std::string> derived;
  std::vector<std::string> sources;  // the edited, new and deleted files, from the repository's top
};

struct Comparison {
  std::string commit;
  std::string base_build;  // empty if no base can judge
  std::string cache_name;  // of that build; empty if it came in a pack
  std::set<std::string> unchanged_programs;
  std::set<std::string> unchanged_by_reads;  // pytest programs: unless a file that they read differs
  std::set<std::string> unchanged_tests;     // the programs' files
  std::set<std::string> same_tests;          // those too, but also where all is asked to run
  std::set<std::string> edited_programs;     // whose baseline or policy the change edits
  ChangedKernels changed;
  bool needs_a_card = true;  // false if nothing of the pull-request tier will run on one
  std::size_t suite_size = 0;
  bool is_blocked = false;  // by what is known of the change as a whole
  std::string owner;        // the process whose tests may use it
};

}  // namespace kg::gate
