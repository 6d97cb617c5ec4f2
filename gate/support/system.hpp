// What this process learns from its surroundings, and says to them.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "model/variables.hpp"

namespace kg::gate {

// A variable of our own environment, as text or as a time limit. The second throws InputError if it is no
// number.
std::string setting(const char* name, const char* otherwise = "");
std::chrono::duration<double> seconds_setting(const char* name, const char* otherwise);

Variables all_settings();
// From "NAME=VALUE" entries that each end in a zero byte, as /proc has them.
Variables parse_variables(const std::string& entries);

std::filesystem::path own_program();
// Where the tracer and our Python files are.
std::filesystem::path helpers_folder();
// Empty if it is not there.
std::filesystem::path find_on_the_path(const std::string& program, const std::string& path = setting("PATH"));
// Whether the word kernelgate starts this very program.
bool is_on_the_path();

// Its architecture, such as x86_64.
std::string processor();

// At least 1.
unsigned core_count();

// Since some fixed moment.
double seconds_now();

// YYYY-MM-DD in UTC.
std::string today();

}  // namespace kg::gate
