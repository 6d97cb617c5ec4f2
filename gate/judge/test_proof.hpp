// Whether a GoogleTest process proved that its tests ran and passed.
#pragma once

#include <optional>

#include "model/tests.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// The exit code that compute-sanitizer is told to use.
inline constexpr int kSanitizerFoundErrors = 86;

// GoogleTest prints this for each case that really starts.
inline constexpr std::string_view kCaseStarts = "[ RUN      ]";

struct TestProcess {
  std::optional<int> exit_code;
  std::string status;  // in words, with its last lines
  std::string output;
  TestCases cases;
  std::string sanitizer;  // the tool that it ran under, if any
  bool timed_out = false;
  int attempt = 1;
  bool is_googletest = true;           // of any other, only the exit code is known
  std::vector<std::string> unchecked;  // what the kit could not check
  std::string report;                  // as GoogleTest wrote it
};

// Also of a process that was stopped before the sanitizer's summary.
bool sanitizer_found_errors(const TestProcess& process);

// While other processes use the card, memcheck of CUDA 13.0 now and then makes a correct WHILE node hit an
// illegal address, and reports nothing. So such a fault counts only if it comes in every one of several
// attempts.
bool needs_another_attempt(const TestProcess& process);
// Tells of the attempts before this one, if there were any.
void note_earlier_attempts(Verdict& verdict, const TestRow& row, const TestProcess& process);

TestRow judge_test(const std::string& name, const TestProcess& process);

}  // namespace kg::gate
