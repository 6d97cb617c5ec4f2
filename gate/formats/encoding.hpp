// Files as programs and editors save them, turned into text that a JSON parser accepts.
#pragma once

#include <string>
#include <string_view>

namespace kg::gate {

bool is_utf16(std::string_view first_bytes);

// From UTF-8 or UTF-16. A byte that is no UTF-8 is read as Latin-1. A byte-order mark is dropped.
std::string to_utf8(std::string bytes);

// Mends what Google Benchmark writes and JSON forbids: NaN and infinities become null, and control characters
// in strings are escaped. Indentation goes, and lines keep their numbers.
std::string mend_json(std::string_view text);

}  // namespace kg::gate
