// How the tests of a CTest run share processes and cards, and in which order they go.
#pragma once

#include <optional>

#include "builds/differences.hpp"
#include "model/tests.hpp"
#include "support/process.hpp"

namespace kg::gate {

// The options with which CTest lists exactly the tests of the run. Nothing if those are not known.
using TestFilter = std::optional<std::vector<std::string>>;

// Comes after begin_run or resume_run. Returns how many benchmark programs can run at once.
std::size_t arrange_run(const Suite& suite, const TestFilter& filter, int owner);

// Of the CTest that calls this hook.
TestFilter filter_of_parent(const Suite& suite);

// The batches of the test programs that a change has edited, which run while its base is built.
class EarlyTests {
 public:
  void start(const Workspace& own, const std::vector<std::filesystem::path>& sources,
             const std::vector<std::string>& filter);
  // Ends those that turn out to be unchanged.
  void keep_changed(const std::set<std::string>& unchanged_programs);

 private:
  TemporaryFolder copies_;
  std::map<std::string, Child> running_;  // by the program
};

}  // namespace kg::gate
