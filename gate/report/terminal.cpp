#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include <fmt/color.h>
#include "model/counts.hpp"
#include "model/units.hpp"
#include "report/brief.hpp"
#include "report/report.hpp"
#include "report/wording.hpp"

namespace kg::gate::report {
namespace {

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(
      text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

std::string indented(const std::string& text) {
  return "    " + boost::replace_all_copy(printable(text, true), "\n", "\n    ") + '\n';
}

std::string painted(const std::string& text, Effect effect, bool colour) {
  if (!colour) return text;
  const auto problem = effect == Effect::undecided ? fmt::terminal_color::yellow : fmt::terminal_color::red;
  return fmt::format(
      fmt::emphasis::bold | fmt::fg(effect == Effect::pass ? fmt::terminal_color::green : problem), "{}",
      text);
}

class Table {
 public:
  // `alignments` has '<' or '>' for each column.
  Table(std::string alignments, std::vector<std::string> header)
      : alignments_(std::move(alignments)), widths_(alignments_.size()) {
    add(std::move(header));
  }

  void add(std::vector<std::string> cells, Effect effect = Effect::pass, std::string below = "") {
    constexpr std::size_t kWidest = 80;  // one long name must not push every row aside
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = printable(cells[i]);
      widths_[i] = std::max(widths_[i], std::min(width_of(cells[i]), kWidest));
    }
    lines_.push_back({std::move(cells), effect, std::move(below)});
  }

  [[nodiscard]] std::string text(bool colour = false) const {
    if (lines_.size() == 1) return "";
    std::string text;
    for (const Line& line : lines_) {
      std::string joined;
      for (std::size_t i = 0; i < line.cells.size(); ++i) {
        const std::string padding(widths_[i] - std::min(widths_[i], width_of(line.cells[i])), ' ');
        joined += alignments_[i] == '>' ? padding + line.cells[i] : line.cells[i] + padding;
        joined += "  ";
      }
      joined.erase(joined.find_last_not_of(' ') + 1);
      text += painted(joined, line.effect, colour && line.effect != Effect::pass) + '\n' + line.below;
    }
    return text + '\n';
  }

 private:
  struct Line {
    std::vector<std::string> cells;
    Effect effect;
    std::string below;
  };
  std::string alignments_;
  std::vector<std::size_t> widths_;
  std::vector<Line> lines_;
};

std::string benchmark_table(const Verdict& verdict, const Namer& namer, const TerminalOptions& options) {
  Table table{"<>>><<<", {"benchmark", reference_column(verdict), "now", "change", "interval", "status", ""}};
  for (const Row* row : by_severity(verdict)) {
    std::string below = row->reasons.empty() ? "" : indented(describe(row->reasons));
    std::vector<std::string> lines = describe_why(*row);
    constexpr std::size_t kMostLinesOnAScreen = 4;
    if (options.extent == Extent::one_screen) lines.resize(std::min(lines.size(), kMostLinesOnAScreen));
    for (const std::string& line : lines) below += indented(line);
    const Cells cells = cells_of(*row);
    table.add({namer.name(*row), cells.baseline, cells.now, cells.change, cells.interval, cells.status,
               cells.rates},
              row->effect, below);
  }
  return table.text(options.colour);
}

std::string rule_table(const Verdict& verdict, const Namer& namer, const TerminalOptions& options) {
  Table table{"<<<", {"rule", "ratio", "status"}};
  for (const RuleRow& rule : verdict.rules) {
    table.add({namer.name(rule), describe_ratio(rule), name_of(rule.status)}, rule.effect,
              rule.reasons.empty() ? "" : indented(describe(rule.reasons)));
  }
  return table.text(options.colour);
}

std::string budget_table(const Verdict& verdict, const Namer& namer, const TerminalOptions& options) {
  Table table{"<<<", {"budget", "measured", "status"}};
  for (const BudgetRow& budget : verdict.budgets) {
    const std::string details = describe_details(budget);
    table.add({namer.name(budget), describe_amount(budget), name_of(budget.status)}, budget.effect,
              details.empty() ? "" : indented(details));
  }
  return table.text(options.colour);
}

std::string test_lines(const Verdict& verdict, const Namer& namer, bool problems, bool colour) {
  constexpr std::size_t kLongestNote = 3000;  // the test's own output has the rest
  std::string text;
  for (const TestRow& test : verdict.tests) {
    if (problems ? test.effect == Effect::pass : !test.skipped || test.effect != Effect::pass) continue;
    const std::string label = test.effect == Effect::pass ? "skipped" : name_of(test.effect);
    text += painted(label + ": " + printable(namer.name(test)), test.effect, colour) + '\n' +
            indented(shortened(describe(test.reasons), kLongestNote));
  }
  return text.empty() ? "" : text + '\n';
}

std::string finding_lines(const Verdict& verdict, const Namer& namer, bool for_reviewers, bool colour) {
  std::string text;
  for (const Finding* finding : ordered_findings(verdict)) {
    if (finding->for_reviewers != for_reviewers) continue;
    const bool notice = finding->effect == Effect::pass;
    text += painted(notice ? "note" : name_of(finding->effect), finding->effect, colour && !notice) + ": " +
            indented(namer.text(*finding)).substr(4);
  }
  return text.empty() ? "" : text + '\n';
}

}  // namespace

std::string terminal(const Verdict& verdict, const TerminalOptions& options) {
  const Namer namer{verdict};
  const bool is_brief = options.extent == Extent::one_screen;
  const Verdict cut = is_brief ? brief(verdict) : Verdict{};
  const Verdict& shown = is_brief ? cut : verdict;
  // A wrong result comes before a slow one.
  std::string text =
      test_lines(shown, namer, true, options.colour) + finding_lines(shown, namer, true, options.colour);
  for (const std::string& setup : describe_setups(verdict)) text += printable(setup) + "\n\n";
  text += benchmark_table(shown, namer, options) + rule_table(shown, namer, options) +
          budget_table(shown, namer, options) + test_lines(shown, namer, false, options.colour) +
          finding_lines(shown, namer, false, options.colour);
  if (options.extent == Extent::one_test) return defused(text);
  // A green run has little to tell, and needs no room between its parts.
  if (is_brief && verdict.effect() == Effect::pass) boost::replace_all(text, "\n\n", "\n");
  for (const std::string& line : describe_scope(verdict, !is_brief)) text += printable(line) + '\n';
  if (!options.page.empty()) text += "Report: " + printable(options.page) + '\n';
  return defused(text + fmt::format("{}: {}\nNext: {}\n",
                                    painted(headline(verdict), verdict.effect(), options.colour),
                                    printable(tally(verdict)), printable(describe(verdict.next_step()))));
}

std::string terminal(const Run& traced) {
  const std::vector<std::string> counters{
      "passes", "launches", "waits", "bytes_to_device", "bytes_to_host", "allocations", "peak_device_bytes"};
  Table table{"<>>>>>>>>",
              {"benchmark", "GPU time", "passes", "launches", "waits", "to device", "to host", "allocations",
               "peak memory"}};
  for (const auto& [name, measured] : traced.benchmarks) {
    std::vector<std::string> cells{name,
                                   measured.runs_us.empty() ? "" : format_time(measured.runs_us.front())};
    for (const std::string& counter : counters)
      cells.push_back(
          measured.counters.contains(counter) ? format_count(counter, measured.counters.at(counter)) : "?");
    table.add(cells);
  }
  return defused(table.text());
}

std::string terminal(const Calibration& calibration, const std::string& proposals) {
  Table table{"<>>>>>>",
              {"benchmark", "time", "deviation", "worst run", "detectable", "false alarms", "tolerance"}};
  for (const Noise& noise : calibration.benchmarks) {
    table.add({noise.name, format_time(noise.time_us), fmt::format("{:.2f}%", 100 * noise.deviation),
               format_change(1 + noise.worst), format_percent(noise.detectable),
               std::to_string(noise.false_alarms), format_percent(noise.tolerance)});
  }
  return defused(table.text() +
                 fmt::format("These figures are for a single result file; the gate measures more.\nFalse "
                             "alarms before confirmation: {} of {} trials ({}).\n",
                             calibration.red_trials.size(), calibration.trials,
                             format_percent(static_cast<double>(calibration.red_trials.size()) /
                                            static_cast<double>(calibration.trials))) +
                 (proposals.empty() ? "Next: Nothing to do. The policy's tolerances suit this runner.\n"
                                    : proposals + "Next: The gate measures more on such a runner, and needs "
                                                  "no wider tolerance. To judge single runs with "
                                                  "compare, or to trade precision for time, paste the lines "
                                                  "above into the list \"benchmarks\" in the policy.\n"));
}

}  // namespace kg::gate::report
