#include "formats/cmake_cache.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include "model/text.hpp"

namespace kg::gate {

CmakeCache parse_cmake_cache(const std::string& text, bool with_records) {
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
    if (with_records || (entry.type != "INTERNAL" && entry.type != "STATIC"))
      cache[unquoted(line.substr(0, colon), '"')] = entry;
  }
  return cache;
}

bool is_true(const std::string& value) {
  const std::string word = boost::to_upper_copy(value);
  return word == "1" || word == "ON" || word == "YES" || word == "TRUE" || word == "Y";
}

std::vector<std::string> parse_cmake_list(const std::string& list) {
  std::vector<std::string> items{""};
  int open_brackets = 0;
  for (const char character : list) {
    open_brackets += static_cast<int>(character == '[') - static_cast<int>(character == ']');
    if (character == ';' && items.back().ends_with('\\')) {
      items.back().back() = ';';
    } else if (character == ';' && open_brackets == 0) {
      items.emplace_back();
    } else {
      items.back() += character;
    }
  }
  std::erase(items, "");
  return items;
}

}  // namespace kg::gate
