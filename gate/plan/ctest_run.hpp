// The CTest run of `kernelgate ci`, and the verdict on it.
#pragma once

#include "plan/interim.hpp"
#include "plan/project.hpp"
#include "plan/shards.hpp"

namespace kg::gate {

struct TestsToRun {
  bool nightly = false;
  Shard shard;
  Interim interim = [](const Verdict&) {};
  std::filesystem::path progress_file;
};

// The run must have begun. `variables` are further ones for its tests.
Verdict run_tests(const Project& project, const Suite& suite, const TestsToRun& tests,
                  Variables variables = {});

}  // namespace kg::gate
