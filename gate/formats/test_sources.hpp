// Finds the tests that a source file declares, without building it.
#pragma once

#include <string>
#include <vector>

namespace kg::gate {

bool is_cmake(const std::string& path);
// Whether a file of this name can declare any.
bool may_declare_tests(const std::string& path);

// "Suite.Case" for GoogleTest's macros, and the test's name for add_test and kernelgate_add_test. What is
// commented out or under "#if 0" does not count.
std::vector<std::string> declared_tests(const std::string& path, const std::string& text);

// The source files and the folders that a CMake file names. Nothing for another file.
std::vector<std::string> named_sources(const std::string& path, const std::string& text);

}  // namespace kg::gate
