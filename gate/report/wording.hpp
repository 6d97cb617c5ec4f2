// The words that all reports share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/verdict.hpp"
#include "report/sentences.hpp"

namespace kg::gate::report {

// A benchmark's columns. Those without a value are empty.
struct Cells {
  std::string status;
  std::string baseline;
  std::string now;
  std::string change;
  std::string interval;
  std::string rates;
};
Cells cells_of(const Row& row);

// "1.998, at least 1.9"
std::string describe_ratio(const RuleRow& rule);
// "2, at most 0", or "128 MB, was 64 MB"
std::string describe_amount(const BudgetRow& budget);
// Its note and its causes, a line each.
std::string describe_details(const BudgetRow& budget);
// "kernel: registers 56 -> 104, machine code changed", one for each kernel.
std::vector<std::string> describe_causes(const std::vector<Cause>& causes);
// The lines under a benchmark: its cause and that cause's source line, or else what differs.
std::vector<std::string> describe_why(const Row& row);
// "reduce: loads are no longer coalesced, …", or "no cause found".
std::string describe_cause(const Explanation& explanation);
// "base" if a base commit judged, and otherwise "baseline".
const char* reference_column(const Verdict& verdict);
// "PASS", "FAIL" or "NO VERDICT".
std::string headline(const Verdict& verdict);
// "20 benchmarks (1 slower, 19 ok), 3 rules, 41 tests (2 skipped)"
std::string tally(const Verdict& verdict);
// One line for each different setup that was measured.
std::vector<std::string> describe_setups(const Verdict& verdict);

// What slowdown the verdict rules out, and what it does not cover. Unless it `is_whole`, long lists are
// counted.
std::vector<std::string> describe_scope(const Verdict& verdict, bool is_whole);

// It does not pass, or passes only with something to say.
bool needs_attention(const Row& row);
// The most severe first, and within that the most slowed.
std::vector<const Row*> by_severity(const Verdict& verdict);
// For reviewers first, then by severity.
std::vector<const Finding*> ordered_findings(const Verdict& verdict);

// Names an item, with its GPU if the verdict covers several.
class Namer {
 public:
  explicit Namer(const Verdict& verdict);
  [[nodiscard]] std::string name(const Item& item) const { return prefix(item) + item.name; }
  [[nodiscard]] std::string text(const Finding& finding) const {
    return prefix(finding) + describe(finding.reasons);
  }

 private:
  [[nodiscard]] std::string prefix(const Item& item) const;
  bool several_gpus_ = false;
};

}  // namespace kg::gate::report
