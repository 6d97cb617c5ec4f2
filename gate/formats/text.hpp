// Turns files, as programs and editors save them, into text that a strict JSON parser accepts.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kg::gate {

inline constexpr std::size_t kDeepestNesting = 64;

// UTF-8 from UTF-8 or UTF-16, with or without a byte-order mark. Bytes that are no UTF-8 are read as Latin-1.
std::string to_utf8(std::string bytes);

// The one JSON object in `text`, without the log lines and comments around and in it, and with null for NaN
// and infinities. Lines keep their numbers. Throws InputError, naming `file`, if there is none, or it is cut
// off or nested too deeply.
std::string extract_json(std::string_view text, const std::string& file);

// `*` stands for any text. Nothing else is special, because benchmark names hold brackets and question marks.
bool matches(std::string_view pattern, std::string_view name);

}  // namespace kg::gate
