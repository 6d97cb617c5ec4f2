// GoogleTest's JSON.
#pragma once

#include "model/tests.hpp"

namespace kg::gate {

TestCases parse_test_cases(std::string bytes, const std::string& file);

// "Suite.Case" for each case in what --gtest_list_tests wrote.
std::vector<std::string> parse_test_names(std::string bytes, const std::string& file);

// A --gtest_filter for that case, among `all`. A filter cannot escape its own signs, so "?" stands for them.
std::string filter_for_case(const std::string& name, const std::vector<std::string>& all);

// The same for each case by itself, with its name, in the order in which they ran.
std::vector<std::pair<std::string, TestCases>> parse_each_case(std::string bytes, const std::string& file);

}  // namespace kg::gate
