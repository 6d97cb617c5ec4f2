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

// NOLINTNEXTLINE(misc-no-recursion): Latin-1 has no bad byte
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
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) return sign + word.size();
  }
  return 0;
}

// Without a branch, so that the compiler vectorises the loops.
bool may_need_mending(std::string_view text) {
  const auto is = [&](std::size_t at, char letter) {
    return static_cast<unsigned char>((text[at] | ' ') == letter);
  };
  unsigned char found = 0;
  for (const char character : text)
    found |= static_cast<unsigned char>(is_control(character) && character != '\n');
  for (std::size_t i = 2; i < text.size(); ++i) {
    found |= static_cast<unsigned char>((is(i - 2, 'n') & is(i - 1, 'a') & is(i, 'n')) |
                                        (is(i - 2, 'i') & is(i - 1, 'n') & is(i, 'f')));
  }
  return found != 0;
}

bool is_unused(std::string_view line, std::span<const std::string_view> keys) {
  const auto opens_it = [&](std::string_view key) {
    return line.size() >= key.size() && line[1] == key[1] && line.starts_with(key);
  };
  return line.ends_with(',') && std::ranges::any_of(keys, opens_it) && line.find(',') == line.size() - 1 &&
         std::ranges::none_of("{[}",
                              [&](char bracket) { return line.find(bracket) != std::string_view::npos; });
}

void mend_line(std::string_view line, std::string& json) {
  while (!line.empty()) {
    std::size_t length = 1;
    if (line.front() == '"') {
      length = string_length(line);
      for (const char character : line.substr(0, length)) {
        if (is_control(character)) {
          json += fmt::format("\\u{:04x}", static_cast<int>(character));
        } else {
          json += character;
        }
      }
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

std::string mend_json(std::string text, std::span<const std::string_view> unused) {
  const bool is_sound = !may_need_mending(text);
  if (is_sound && text.find("\n ") == std::string::npos) return text;
  std::string_view lines = text;
  std::string json;
  json.reserve(lines.size());
  while (!lines.empty()) {
    const std::size_t end = lines.find('\n');
    std::string_view line = lines.substr(0, end);
    lines.remove_prefix(line.size());
    while (line.starts_with(' ')) line.remove_prefix(1);
    if (is_unused(line, unused)) line = "";
    if (!is_sound && may_need_mending(line)) {
      mend_line(line, json);
    } else {
      json += line;
    }
    if (lines.empty()) break;
    json += '\n';
    lines.remove_prefix(1);
  }
  return json;
}

}  // namespace kg::gate
