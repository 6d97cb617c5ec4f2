#include "formats/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <optional>

#include "support/files.hpp"

namespace kg::gate {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kSpace = " \t\r\n";

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  units.reserve(bytes.size() / 2);
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
    units.push_back(static_cast<char16_t>(high * 256 + low));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string mend_utf8(std::string_view bytes) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  std::string text;
  text.reserve(bytes.size());
  for (const char* next = bytes.begin(); next != bytes.end();) {
    const char* start = next;
    auto code = Utf8::decode(next, bytes.end());
    if (code == boost::locale::utf::illegal || code == boost::locale::utf::incomplete) {
      code = static_cast<unsigned char>(*start);
      next = start + 1;
    }
    Utf8::encode(code, std::back_inserter(text));
  }
  return text;
}

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

// Needs no attention, so runs of these are copied whole.
bool is_plain(char character) {
  return character == ' ' || character == '\n' || character == ':' || character == '.' || is_digit(character);
}

// Finds objects that open a line, at or after `from`. Log lines may be JSON too, so a known first key is
// preferred.
struct Starts {
  std::size_t first = kNowhere;
  std::size_t known = kNowhere;
};

Starts find_starts(std::string_view text, std::size_t from) {
  constexpr std::array<std::string_view, 5> kFirstKeys{R"("context")", R"("benchmarks")", R"("meta")",
                                                       R"("devices")", R"("format")"};
  Starts starts;
  for (std::size_t at = text.find_first_not_of(kSpace, from); at != kNowhere;
       at = text.find_first_not_of(kSpace, text.find('\n', at))) {
    if (text[at] != '{') continue;
    starts.first = std::min(starts.first, at);
    const std::string_view key = text.substr(std::min(text.find_first_not_of(kSpace, at + 1), text.size()));
    if (std::ranges::any_of(kFirstKeys, [&](std::string_view known) { return key.starts_with(known); })) {
      starts.known = at;
      break;
    }
  }
  return starts;
}

class Extractor {
 public:
  Extractor(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  std::string extract() {
    const Starts starts = find_starts(text_, 0);
    at_ = starts.known != kNowhere ? starts.known : starts.first;
    if (at_ == kNowhere) {
      throw InputError{file_, text_.find_first_not_of(kSpace) == kNowhere ? "the file is empty"
                                                                          : "it holds no JSON object"};
    }
    json_.reserve(text_.size());
    json_.append(line() - 1, '\n');
    do {
      if (at_ >= text_.size()) {
        throw InputError{file_, "the JSON is cut off; the program that wrote it may have crashed"};
      }
      copy_token();
    } while (!open_.empty());
    if (find_starts(text_, at_).known != kNowhere) {
      fail("a second JSON document follows; keep one in each file");
    }
    return std::move(json_);
  }

 private:
  [[nodiscard]] std::size_t line() const {
    return 1 + static_cast<std::size_t>(std::ranges::count(text_.substr(0, at_), '\n'));
  }
  [[nodiscard]] char peek(std::size_t ahead) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError{fmt::format("{}:{}", file_, line()), cause};
  }

  void copy_token() {
    const char character = text_[at_];
    if (character == '"') {
      copy_string();
    } else if (is_plain(character)) {
      const std::size_t start = at_;
      while (at_ < text_.size() && is_plain(text_[at_])) ++at_;
      json_.append(text_.substr(start, at_ - start));
    } else if (character == '/' && (peek(1) == '/' || peek(1) == '*')) {
      skip_comment();
    } else if (!replace_non_finite()) {
      if (character == '{' || character == '[') open_.push_back(character);
      if (character == '}' || character == ']') open_.pop_back();
      if (open_.size() > kDeepestNesting) {
        fail(fmt::format("nested deeper than the limit of {} levels", kDeepestNesting));
      }
      if (character == ',' && open_.back() == '{' && is_digit(json_.back()) && is_digit(peek(1))) {
        fail("a number has a decimal comma; run the benchmark with LC_ALL=C");
      }
      // The parser would take it for the end of the text.
      if (character == '\0') fail("a NUL byte; the file is damaged");
      json_.push_back(character);
      ++at_;
    }
  }

  void copy_string() {
    std::size_t start = at_++;
    for (; at_ < text_.size() && text_[at_] != '"'; at_ += text_[at_] == '\\' ? 2U : 1U) {
      // Google Benchmark leaves most control characters raw, such as the colour codes in an error message.
      const auto byte = static_cast<unsigned char>(text_[at_]);
      if (byte >= ' ') continue;
      if (byte == '\n') fail("a string has no closing quote");
      json_.append(text_.substr(start, at_ - start)).append(fmt::format("\\u{:04x}", byte));
      start = at_ + 1;
    }
    at_ = std::min(at_ + 1, text_.size());
    json_.append(text_.substr(start, at_ - start));
  }

  void skip_comment() {
    const bool to_line_end = peek(1) == '/';
    const std::size_t found = text_.find(to_line_end ? "\n" : "*/", at_ + 2);
    const std::size_t end = found == kNowhere ? text_.size() : found + (to_line_end ? 0 : 2);
    json_.append(static_cast<std::size_t>(std::ranges::count(text_.substr(at_, end - at_), '\n')), '\n')
        .push_back(' ');
    at_ = end;
  }

  bool replace_non_finite() {
    const std::size_t sign = text_[at_] == '-' ? 1 : 0;
    const char first = peek(sign);
    if (first != 'N' && first != 'n' && first != 'I' && first != 'i') return false;
    constexpr std::array<std::string_view, 4> kWords{"NaN", "nan", "Infinity", "inf"};
    const auto* word = std::ranges::find_if(
        kWords, [&](std::string_view known) { return text_.substr(at_ + sign).starts_with(known); });
    if (word == kWords.end()) return false;
    json_.append("null");
    at_ += sign + word->size();
    return true;
  }

  std::string_view text_;
  const std::string& file_;
  std::size_t at_ = 0;
  std::string open_;  // the brackets not yet closed
  std::string json_;
};

}  // namespace

std::string to_utf8(std::string bytes) {
  const std::string_view view = bytes;
  if (view.starts_with("\xFF\xFE")) return from_utf16(view.substr(2), false);
  if (view.starts_with("\xFE\xFF")) return from_utf16(view.substr(2), true);
  if (view.size() >= 2 && (view[0] == '\0') != (view[1] == '\0')) return from_utf16(view, view[0] == '\0');
  if (view.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  unsigned char all_bits = 0;
  for (const char byte : bytes) all_bits |= static_cast<unsigned char>(byte);
  return all_bits < 128 ? std::move(bytes) : mend_utf8(bytes);
}

std::string extract_json(std::string_view text, const std::string& file) {
  return Extractor{text, file}.extract();
}

bool matches(std::string_view pattern, std::string_view name) {
  const std::size_t first_star = pattern.find('*');
  if (first_star == kNowhere) return pattern == name;
  if (!name.starts_with(pattern.substr(0, first_star))) return false;
  name.remove_prefix(first_star);
  pattern.remove_prefix(first_star + 1);
  for (std::size_t star = pattern.find('*'); star != kNowhere; star = pattern.find('*')) {
    const std::size_t found = name.find(pattern.substr(0, star));
    if (found == kNowhere) return false;
    name.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return name.ends_with(pattern);
}

}  // namespace kg::gate
