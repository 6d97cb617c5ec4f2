// Asks CTest what tests a build has, and what became of them.
#pragma once

#include "model/suite.hpp"
#include "model/tests.hpp"

namespace kg::gate {

// Empty if the build has no tests. Throws Stop if CTest cannot list them.
std::vector<ListedTest> list_tests(const Suite& suite);

// Of the run that has just ended or is ending. Empty if no run has begun.
TestOutcomes last_test_outcomes(const Suite& suite);

// The tests that the sources of `commit` declare and those of the work tree do not. It needs no build.
std::vector<std::string> tests_gone_from_sources(const std::filesystem::path& repository,
                                                 const std::string& commit);

}  // namespace kg::gate
