// Asks CTest what tests a build has, and what became of them.
#pragma once

#include "model/suite.hpp"
#include "model/tests.hpp"

namespace kg::gate {

// Empty if the build has no tests. Throws Stop if CTest cannot list them.
std::vector<ListedTest> list_tests(const Suite& suite, const std::vector<std::string>& filter = {});

// Of the run that has just ended or is ending. Empty if no run has begun.
CtestResults last_test_outcomes(const Suite& suite);

// In a hook: false if the CTest that calls it only lists tests, or serves a kernelgate command.
bool hooks_are_needed();

}  // namespace kg::gate
