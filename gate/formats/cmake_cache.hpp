// CMakeCache.txt.
#pragma once

#include <map>
#include <string>

namespace kg::gate {

struct CacheEntry {
  std::string type;
  std::string value;
};

// What a user can set, by name. CMake's own records are left out.
using CmakeCache = std::map<std::string, CacheEntry>;

CmakeCache parse_cmake_cache(const std::string& text);

}  // namespace kg::gate
