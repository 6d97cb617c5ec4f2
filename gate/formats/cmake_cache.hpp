// CMakeCache.txt.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace kg::gate {

struct CacheEntry {
  std::string type;
  std::string value;
};

// What a user can set, by name. CMake's own records are left out unless they are asked for.
using CmakeCache = std::map<std::string, CacheEntry>;

CmakeCache parse_cmake_cache(const std::string& text, bool with_records = false);

// Whether if() takes the value for true.
bool is_true(const std::string& value);

// The items of a CMake list.
std::vector<std::string> parse_cmake_list(const std::string& list);

}  // namespace kg::gate
