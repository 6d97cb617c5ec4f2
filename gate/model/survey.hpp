// What one whole run of a pytest program shows. Only running it tells which of its tests make benchmarks.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/tests.hpp"

namespace kg::gate {

struct PytestCase {
  std::string name;
  TestStatus status = TestStatus::failed;
  std::string message;
};

struct SurveyedBenchmark {
  std::string name;
  std::string test;  // the case that makes it, or the file that does so as it is imported
};

// All that a run used of a checkout and its build.
struct Reads {
  std::set<std::string> opened;  // files, and folders that were listed
  std::set<std::string> sought;  // it asked whether they are there
  // Compiled code or another process opened a file. Nothing shows what that has looked for in vain.
  bool has_unseen_searches = false;
};

struct Survey {
  std::vector<PytestCase> cases;
  std::vector<SurveyedBenchmark> benchmarks;  // in the order in which they run
  int exit_code = 0;                          // pytest's
  std::string ending;                         // its last lines
  std::string problem;                        // why it could not run here
  std::string shared_module;                  // a file of the project's that neither side has built
  Reads reads;
  // Of a base's survey, which is kept: what it is valid for, and the stamps of the files that it opened.
  std::string key;
  std::map<std::string, std::string> stamps;

  [[nodiscard]] bool has_passed() const {
    return exit_code == 0 || (exit_code == kPytestFoundNoTests && !benchmarks.empty());
  }

  static constexpr int kPytestFoundNoTests = 5;
};

}  // namespace kg::gate
