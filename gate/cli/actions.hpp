// What each command does with its arguments. Each returns the exit code.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands/commands.hpp"

namespace kg::gate::cli {

// CTest shows a test that ends with it as skipped.
inline constexpr int kSkipExitCode = 77;

struct Outputs {
  std::string json;
  std::string markdown;
  std::string junit;
  std::string html;
  std::string annotations;
};

// Every command's arguments. Each reads those that it declares.
struct Arguments {
  std::string build;
  std::string baseline;
  std::string baselines = "baselines";
  std::string policy;
  std::string against;
  std::string tolerance;
  std::vector<std::string> files;
  std::vector<std::string> expected;
  std::vector<std::string> problems;
  Outputs outputs;
  gate::Selection selection;
  gate::Base base;
  gate::UpdateOptions update;
  gate::TestOptions test;  // its name also names the verdict file of any command that CTest runs
  std::size_t calibration_runs = 15;
  bool accept = false;
};

int record(const Arguments& arguments);
int compare(const Arguments& arguments);
int review(const Arguments& arguments);
int report(const Arguments& arguments);
int summary(const Arguments& arguments);
int calibrate(const Arguments& arguments);
int update(const Arguments& arguments);
int resources(const Arguments& arguments);
int doctor(const Arguments& arguments);
int test(const Arguments& arguments);

// Runs `work` on the build's suite and publishes its verdict.
int judge_suite(const Arguments& arguments, const std::function<gate::Verdict(const gate::Suite&)>& work);

}  // namespace kg::gate::cli
