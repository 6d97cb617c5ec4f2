// A verdict in the forms that people and CI systems read. Names, notes and reasons stay text in all of them.
#pragma once

#include <cstddef>
#include <string>

#include "judge/calibration.hpp"
#include "judge/verdict.hpp"

namespace kg::report {

struct TerminalOptions {
  bool colour = false;
  bool brief = false;  // only what needs attention
};

std::string terminal(const judge::Verdict& verdict, const TerminalOptions& options);
std::string terminal(const judge::Calibration& calibration);

// GitHub refuses a comment above 65,536 characters.
inline constexpr std::size_t kLargestMarkdownBytes = 60'000;

// What needs attention first, the rest folded. What does not fit is counted.
std::string markdown(const judge::Verdict& verdict);
std::string junit(const judge::Verdict& verdict);
// GitHub's workflow commands: at most ten of each severity, which is all that it shows.
std::string annotations(const judge::Verdict& verdict);
// One file that loads nothing else.
std::string html(const judge::Verdict& verdict);

}  // namespace kg::report
