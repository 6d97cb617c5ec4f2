#include "formats/test_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <regex>

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>
#include "model/text.hpp"

namespace kg::gate {
namespace {

// The length of the comment or the raw string that opens `text`, or 0.
std::size_t dead_length(std::string_view text, bool cmake) {
  const auto through = [&](const std::string& closing) {
    return std::min(text.find(closing, 2), text.size()) + closing.size();
  };
  const auto to_line_end = [&] { return std::min(text.find('\n'), text.size()); };
  if (cmake) {
    if (!text.starts_with('#')) return 0;
    const std::size_t second =
        text.starts_with("#[") ? text.find_first_not_of('=', 2) : std::string_view::npos;
    return second < text.size() && text[second] == '[' ? through(']' + std::string(second - 2, '=') + ']')
                                                       : to_line_end();
  }
  if (const std::size_t open = text.substr(0, 19).find('(');
      text.starts_with("R\"") && open != std::string_view::npos) {
    return through(fmt::format("){}\"", text.substr(2, open - 2)));
  }
  if (text.starts_with("/*")) return through("*/");
  return text.starts_with("//") ? to_line_end() : 0;
}

// The text on one line, without comments and without what "#if 0" switches off.
std::string live_code(const std::string& text, bool cmake) {
  std::string code;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view{text}.substr(at);
    std::size_t length = dead_length(rest, cmake);
    if (length == 0) {
      // A string may hold what looks like the start of a comment.
      length = rest.front() == '"' ? std::min(rest.find_first_of("\"\n", 1), rest.size() - 1) + 1 : 1;
      code += rest.substr(0, length);
    }
    at += length;
  }
  std::string live;
  int switched_off = 0;  // how many conditionals deep
  for (const std::string& line : lines_of(code)) {
    const std::string bare = boost::erase_all_copy(boost::trim_copy(line), " ");
    if (bare.starts_with("#if") && (switched_off != 0 || bare == "#if0")) ++switched_off;
    if (switched_off != 0 && (bare.starts_with("#endif") || (switched_off == 1 && bare.starts_with("#el"))))
      --switched_off;
    if (switched_off == 0) live += line + ' ';
  }
  return live;
}

}  // namespace

bool is_cmake(const std::string& path) {
  return path.ends_with("CMakeLists.txt") || path.ends_with(".cmake");
}

bool may_declare_tests(const std::string& path) {
  constexpr std::array kEndings{".cpp", ".cc", ".cxx", ".cu", ".h", ".hpp", ".cuh", ".inc"};
  return is_cmake(path) ||
         std::ranges::any_of(kEndings, [&](const char* ending) { return path.ends_with(ending); });
}

std::vector<std::string> declared_tests(const std::string& path, const std::string& text) {
  // Every repeat is bounded, because the library recurses once for each character that it matches.
  static const std::regex in_cpp{
      R"(\b(TEST|TEST_F|TEST_P|TYPED_TEST|TYPED_TEST_P|INSTANTIATE_(?:TYPED_)?TEST_(?:SUITE|CASE)_P)\s{0,200}\(\s{0,200}(\w{0,200})\s{0,200},\s{0,200}(\w{1,200})|\bKERNELGATE_TESTS\s{0,200}\(\s{0,200}([\w:]{1,200}))"};
  static const std::regex in_cmake{
      R"re(\b(?:kernelgate_)?add_test\s{0,200}\(\s{0,200}(?:NAME\s{1,200})?(?:"([^"]{1,200})"|([^\s)]{1,200})))re",
      std::regex::icase};
  const std::string code = live_code(text, is_cmake(path));
  std::vector<std::string> names;
  for (auto match = std::sregex_iterator{code.begin(), code.end(), is_cmake(path) ? in_cmake : in_cpp};
       match != std::sregex_iterator{}; ++match) {
    if (is_cmake(path)) {
      names.push_back(match->str(1) + match->str(2));
    } else if (match->length(4) != 0) {
      names.push_back(fmt::format("KERNELGATE_TESTS({})", match->str(4)));
    } else if (match->str(1).starts_with("INSTANTIATE")) {
      names.push_back(
          fmt::format("{}{}{}.*", match->str(2), match->length(2) == 0 ? "" : "/", match->str(3)));
    } else {
      names.push_back(match->str(2) + '.' + match->str(3));
    }
  }
  return names;
}

std::vector<std::string> named_sources(const std::string& path, const std::string& text) {
  if (!is_cmake(path)) return {};
  std::vector<std::string> words;
  boost::split(words, live_code(text, true), boost::is_any_of(" \t\r()\""), boost::token_compress_on);
  std::vector<std::string> sources;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i].find('$') == std::string::npos &&
        (may_declare_tests(words[i]) || boost::iequals(words[i - 1], "add_subdirectory")))
      sources.push_back(words[i]);
  }
  return sources;
}

}  // namespace kg::gate
