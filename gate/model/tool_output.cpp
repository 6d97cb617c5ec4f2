#include "model/tool_output.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "model/text.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

constexpr std::size_t kMostLines = 12;

bool tells_of_an_error(const std::string& line) {
  constexpr std::array kMarks{"error:",
                              "error #",
                              "error   :",
                              "fatal   :",
                              "CMake Error",
                              "undefined reference",
                              "multiple definition",
                              "ERROR:",
                              "Error:",
                              ": Failure",
                              ": FAILED:",
                              "Assertion",
                              "cannot find",
                              "No rule to make"};
  const bool is_a_consequence = line.find("ld returned") != std::string::npos;
  return !is_a_consequence && (line.starts_with("E   ") || std::ranges::any_of(kMarks, [&](const char* mark) {
                                 return line.find(mark) != std::string::npos;
                               }));
}

}  // namespace

std::string lines_that_matter(const std::string& output) {
  constexpr std::size_t kLongestLine = 400;
  constexpr std::size_t kMostLinesOfOne = 5;
  std::vector<std::string> lines = lines_of(printable(output, true));
  for (std::string& line : lines) line = shortened(boost::trim_right_copy(line), kLongestLine);
  std::erase(lines, "");
  std::vector<std::string> shown;
  std::set<std::string> errors;
  std::size_t left_out = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!tells_of_an_error(lines[i]) || !errors.insert(lines[i]).second) continue;
    if (shown.size() + 2 > kMostLines) {
      ++left_out;
      continue;
    }
    // Tools indent the source line or the message. GoogleTest does not.
    const bool takes_any_line = lines[i].ends_with(": Failure");
    const std::size_t end = std::min(lines.size(), i + kMostLinesOfOne);
    shown.push_back(lines[i]);
    while (i + 1 < end &&
           (lines[i + 1].starts_with(' ') || (takes_any_line && !lines[i + 1].starts_with('['))))
      shown.push_back(lines[++i]);
  }
  if (left_out != 0) shown.push_back("and " + count_of(left_out, "more error"));
  if (shown.empty())
    shown.assign(lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), kMostLines)), lines.end());
  return join(shown, "\n");
}

}  // namespace kg::gate
