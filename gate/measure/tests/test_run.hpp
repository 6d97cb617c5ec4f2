// GoogleTest programs: their cases, and one process of one.
#pragma once

#include "judge/test_proof.hpp"
#include "measure/cards/locked_cards.hpp"
#include "model/card.hpp"
#include "model/suite.hpp"
#include "support/process.hpp"

namespace kg::gate {

// "Suite.Case" for each case. Throws InputError.
std::vector<std::string> list_cases(const std::string& program);

// The one on PATH, or else that of the build's toolkit, or of any other. "" if it is not installed.
std::string find_sanitizer(const Suite& suite);
// The filter for the cases that a tool of compute-sanitizer can judge.
std::string cases_for(const std::string& tool);

// What any test that the gate starts needs in its environment.
Variables variables_for_a_test(const LockedCards& cards);

struct TestRequest {
  std::string program;
  std::string filter;
  std::string tool;  // of compute-sanitizer, or ""
  double timeout_s = 0;
  int attempt = 1;
  std::string sanitizer;             // where compute-sanitizer is, if there is a tool
  std::vector<std::string> command;  // in place of the program and the filter, if it is no GoogleTest program
  Variables variables;
};

class TestRun {
 public:
  // Throws Stop if the tool is not installed.
  TestRun(const TestRequest& request, const LockedCards& cards);

  // Whether it has ended, or its time has passed.
  bool is_over() { return !child_.attend() || child_.has_ended(); }
  // Waits for that.
  TestProcess finish();

 private:
  std::string tool_;
  int attempt_;
  bool is_googletest_;
  TemporaryFolder folder_;
  Child child_;
};

}  // namespace kg::gate
