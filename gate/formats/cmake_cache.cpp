#include "formats/cmake_cache.hpp"

#include "model/text.hpp"

namespace kg::gate {

CmakeCache parse_cmake_cache(const std::string& text) {
  CmakeCache cache;
  for (const std::string& line : lines_of(text)) {
    const std::size_t equals = line.find('=');
    const std::size_t colon = line.rfind(':', equals);
    if (line.starts_with('#') || line.starts_with("//") || equals == std::string::npos ||
        colon == std::string::npos)
      continue;
    // CMake quotes a name with a colon, and a value that ends in a space.
    const auto unquoted = [](const std::string& word, char quote) {
      return word.size() > 1 && word.front() == quote && word.back() == quote
                 ? word.substr(1, word.size() - 2)
                 : word;
    };
    const CacheEntry entry{line.substr(colon + 1, equals - colon - 1),
                           unquoted(line.substr(equals + 1), '\'')};
    if (entry.type != "INTERNAL" && entry.type != "STATIC")
      cache[unquoted(line.substr(0, colon), '"')] = entry;
  }
  return cache;
}

}  // namespace kg::gate
