#include "model/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <sstream>

namespace kg::gate {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

}  // namespace

std::string join(const std::vector<std::string>& parts, const char* separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::vector<std::string> lines_of(const std::string& text, char separator) {
  std::vector<std::string> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line, separator);) lines.push_back(line);
  return lines;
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

std::string printable(std::string_view text, bool keep_lines) {
  std::string clean = boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
  std::ranges::replace_if(
      clean,
      [&](char byte) {
        return (static_cast<unsigned char>(byte) < ' ' && (!keep_lines || byte != '\n')) || byte == '\x7F';
      },
      ' ');
  // The 8-bit form of a terminal's escape, and the two characters that XML forbids.
  for (const char* unwanted : {"\xC2\x9B", "\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    boost::replace_all(clean, unwanted, " ");
  }
  return clean;
}

std::string shortened(std::string text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  const std::string_view ellipsis = "…";
  std::size_t end = bytes - ellipsis.size();
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return text.erase(end).append(ellipsis);
}

std::string defused(std::string text) {
  boost::replace_all(text, "##[", "## [");
  for (std::size_t at = text.find("::"); at != kNowhere; at = text.find("::", at + 1)) {
    const std::size_t before = at == 0 ? kNowhere : text.find_last_not_of(" \t", at - 1);
    if (before == kNowhere || text[before] == '\n' || text[before] == '\r') text.insert(at + 1, " ");
  }
  return text;
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n'\"\\$`*?[]()<>|&;#~!{}") == std::string::npos) return word;
  return '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string digest(std::string_view bytes) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:016x}", crc.checksum());
}

}  // namespace kg::gate
