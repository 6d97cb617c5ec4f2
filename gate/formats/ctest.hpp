// What CTest prints, logs and reads.
#pragma once

#include <istream>
#include "model/tests.hpp"

namespace kg::gate {

// From ctest --show-only=json-v1.
std::vector<ListedTest> parse_test_list(std::string bytes);

// From LastTest.log, LastTestsFailed.log and LastTestsDisabled.log. The first calls a test that could not
// start "passed", so it only says which tests had their turn, and what they printed.
CtestResults parse_test_logs(std::istream& log, const std::string& failed, const std::string& disabled);

// One argument in CMake's language, whatever the text holds.
std::string cmake_argument(const std::string& text);

// As a CTestTestfile.cmake has it, with its command and its settings.
std::string format_test(const ListedTest& test);

}  // namespace kg::gate
