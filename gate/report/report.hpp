// A verdict in the forms that people and CI systems read. Names, notes and reasons stay text in all of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "model/calibration.hpp"
#include "model/verdict.hpp"

namespace kg::gate::report {

enum class Extent : std::uint8_t {
  everything,
  one_screen,
  one_test  // of a CTest run, so without a verdict of its own
};

struct TerminalOptions {
  bool colour = false;
  Extent extent = Extent::everything;
  std::string page;  // the HTML report, if there is one
};

std::string terminal(const Verdict& verdict, const TerminalOptions& options);
// The main counts of each benchmark.
std::string terminal(const Run& traced);
// `proposals` are the lines for the policy.
std::string terminal(const Calibration& calibration, const std::string& proposals);

// GitHub refuses a comment above 65,536 characters.
inline constexpr std::size_t kLargestMarkdownBytes = 60'000;

// What needs attention first, the rest folded. What does not fit is counted.
std::string markdown(const Verdict& verdict);
std::string junit(const Verdict& verdict);
// GitHub's workflow commands: at most ten of each severity, which is all that it shows.
std::string annotations(const Verdict& verdict);
// One file that loads nothing else.
std::string html(const Verdict& verdict);
// The same for a history, which the page reads as JSON.
std::string history_html(const std::string& json);

}  // namespace kg::gate::report
