// Proves that a program is the same on both sides, so that it need not run.
#pragma once

#include "builds/base_build.hpp"
#include "builds/step_pairs.hpp"

namespace kg::gate {

struct Unchanged {
  std::set<std::string> programs;  // by their names
  std::set<std::string>
      by_reads;                 // the pytest programs that are the same unless a file that they read differs
  std::set<std::string> tests;  // the test programs, by their files
  // Why each of these runs though it is built from the same, by the name of its target.
  std::map<std::string, std::string> objections;
};

// `is_the_gates` tells the baselines and policies among the files that differ, which no program reads.
Unchanged find_unchanged(const Workspace& own, const BaseBuild& base, StepPairs& steps,
                         const std::function<bool(const std::filesystem::path&)>& is_the_gates);

}  // namespace kg::gate
