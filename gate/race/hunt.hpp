// Runs tests under delays until one fails, their schedules are tried, or the time is up.
#pragma once

#include "model/verdict.hpp"
#include "race/delayed_run.hpp"
#include "race/sites.hpp"

namespace kg::gate {

struct RaceTest {
  std::string name;
  Command command;
  std::string shown;           // the command, for a shell
  bool should_launch = false;  // unlike a case of a program, which may test only host code
};

struct HuntOptions {
  std::string name;  // of the row that says how it went
  std::uint64_t seed = 1;
  std::vector<std::string> sites;  // if any, only these are delayed
  bool patches_all = false;
  Effort effort = Effort::thorough;
  std::chrono::duration<double> time_limit{};
  std::size_t at_once = 1;
  // In a gate, the time limit also ends the runs that have started, and a test's own CTest test tells if it
  // fails without delays.
  bool is_in_a_gate = false;
  std::string program;  // how a shell starts kernelgate
};

Verdict hunt(const std::vector<RaceTest>& tests, const RaceTools& tools, Sites& sites,
             const HuntOptions& options);

}  // namespace kg::gate
