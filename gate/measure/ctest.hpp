// Asks CTest what tests a build has, and what became of them.
#pragma once

#include "model/suite.hpp"
#include "model/tests.hpp"

namespace kg::gate {

// Empty if the build has no tests. Throws Stop if CTest cannot list them.
std::vector<ListedTest> list_tests(const Suite& suite);

// Of the run that has just ended or is ending. Empty if no run has begun.
TestOutcomes last_test_outcomes(const Suite& suite);

// In a hook: whether the CTest that calls it was asked to run nothing.
bool ctest_only_lists();

}  // namespace kg::gate
