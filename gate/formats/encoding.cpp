#include "formats/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

namespace kg::gate {
namespace {

std::string decode(std::string bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw std::system_error{errno, std::generic_category(), encoding};
  const std::unique_ptr<void, int (*)(iconv_t)> converter{opened, iconv_close};
  std::string text;
  char* in = bytes.data();
  for (std::size_t left = bytes.size(); left != 0;) {
    std::array<char, 4096> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init): iconv fills it
    char* out = piece.data();
    std::size_t room = piece.size();
    const bool is_bad =
        iconv(converter.get(), &in, &left, &out, &room) == static_cast<std::size_t>(-1) && errno != E2BIG;
    text.append(piece.data(), out);
    if (!is_bad) continue;
    text += decode({*in++}, "ISO-8859-1");
    --left;
  }
  return text;
}

bool is_control(char character) {
  return static_cast<unsigned char>(character) < ' ';
}

// The length of the string that opens `line`. 1 if the quote has no partner, as in a comment.
std::size_t string_length(std::string_view line) {
  for (std::size_t at = 1; at < line.size(); at += line[at] == '\\' ? 2U : 1U) {
    if (line[at] == '"') return at + 1;
  }
  return 1;
}

std::size_t non_finite_length(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  if (text.size() == sign || text[sign] < 'A') return 0;
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) return sign + word.size();
  }
  return 0;
}

void add_escaped(std::string_view text, std::string& json) {
  for (;;) {
    const auto sound = static_cast<std::size_t>(std::ranges::find_if(text, is_control) - text.begin());
    json += text.substr(0, sound);
    if (sound == text.size()) return;
    json += fmt::format("\\u{:04x}", static_cast<int>(text[sound]));
    text.remove_prefix(sound + 1);
  }
}

void mend_line(std::string_view line, std::string& json) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  while (!line.empty()) {
    std::size_t length = 1;
    if (line.front() == '"') {
      length = string_length(line);
      add_escaped(line.substr(0, length), json);
    } else if (line.front() == '\0') {
      json += "<NUL>";  // the parser would take the byte for the end of the text
    } else if (const std::size_t word = non_finite_length(line); word != 0) {
      length = word;
      json += "null";
    } else {
      json += line.front();
    }
    line.remove_prefix(length);
  }
}

}  // namespace

bool is_utf16(std::string_view first_bytes) {
  return first_bytes.starts_with("\xFF\xFE") || first_bytes.starts_with("\xFE\xFF") ||
         (first_bytes.size() >= 2 && (first_bytes[0] == '\0') != (first_bytes[1] == '\0'));
}

std::string to_utf8(std::string bytes) {
  unsigned char all_bits = 0;
  for (const char byte : bytes) all_bits |= static_cast<unsigned char>(byte);
  if (is_utf16(bytes)) {
    const bool big_endian = bytes[0] == '\0' || bytes[0] == '\xFE';
    bytes = decode(std::move(bytes), big_endian ? "UTF-16BE" : "UTF-16LE");
  } else if (all_bits > 127) {
    bytes = decode(std::move(bytes), "UTF-8");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

std::string mend_json(std::string_view text) {
  std::string json;
  json.reserve(text.size());
  for (;; json += '\n') {
    const std::size_t end = text.find('\n');
    mend_line(text.substr(0, end), json);
    if (end == std::string_view::npos) return json;
    text.remove_prefix(end + 1);
  }
}

}  // namespace kg::gate
