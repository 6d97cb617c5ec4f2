#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "report/report.hpp"
#include "report/wording.hpp"

namespace kg::gate::report {
namespace {

// GitHub and GitLab each make links of text, such as !34, GH-7, @name or a hash, and a project can add its
// own patterns. Neither does so in code. So all text is set as code, but for plain words and small numbers.

constexpr std::size_t kLongestText = 1000;

bool consists_of(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

// Without the punctuation around it.
bool is_plain(std::string_view word) {
  constexpr std::size_t kShortestHash = 7;
  if (word.size() >= kShortestHash && consists_of(word, "0123456789abcdefABCDEF")) return false;
  if (word == "www") return false;
  if (word == "µs" || word == "->") return true;
  if (consists_of(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'")) return true;
  if (word.starts_with('+') || word.starts_with('-')) word.remove_prefix(1);
  if (word.ends_with('%')) word.remove_suffix(1);
  return !word.empty() && word.size() < kShortestHash && consists_of(word, "0123456789.");
}

// What would end a code span, a table's cell or a line stands between the spans.
std::string code(const std::string& text) {
  std::string result;
  std::string span;
  const auto end_span = [&](const char* next) {
    result += (span.empty() ? "" : '`' + span + '`') + next;
    span.clear();
  };
  for (const char character : printable(shortened(text, kLongestText), true)) {
    if (character == '`') {
      end_span("&grave;");
    } else if (character == '|') {
      end_span("&vert;");
    } else if (character == '\n') {
      end_span("<br>");
    } else {
      span += character;
    }
  }
  end_span("");
  return result;
}

std::string prose_word(const std::string& word) {
  const std::string start = word.starts_with('(') ? "(" : "";
  const std::string core = boost::trim_right_copy_if(word.substr(start.size()), boost::is_any_of(").,;:"));
  if (core.empty()) return code(word);
  return is_plain(core) ? word : start + code(core) + word.substr(start.size() + core.size());
}

// For sentences, which mix our words with a user's. It must not start a line, where a number makes a list.
std::string prose(const std::string& text) {
  std::vector<std::string> lines = lines_of(printable(shortened(text, kLongestText), true));
  for (std::string& line : lines) {
    std::vector<std::string> words = lines_of(line, ' ');
    for (std::string& word : words) word = prose_word(word);
    line = join(words, " ");
  }
  return join(lines, "<br>");
}

const char* mark(Effect effect) {
  if (effect == Effect::pass) return "✅";
  return effect == Effect::undecided ? "⚠️" : "❌";
}

// Sections, in order, for as long as there is room.
class Document {
 public:
  explicit Document(std::string start) : text_(std::move(start)) {}

  void add(const std::string& opening, const std::vector<std::string>& lines,
           const std::string& closing = "") {
    constexpr std::size_t kRoomForTheEnd = 300;
    std::string body;
    for (const std::string& line : lines) {
      if (left_out_ != 0 || text_.size() + opening.size() + body.size() + line.size() + kRoomForTheEnd >
                                kLargestMarkdownBytes) {
        ++left_out_;
      } else {
        body += line + '\n';
      }
    }
    if (!body.empty()) text_ += '\n' + opening + body + closing;
  }

  [[nodiscard]] std::string text() const {
    return left_out_ == 0
               ? text_
               : text_ + fmt::format("\n{} more lines do not fit here. The HTML report has all of them.\n",
                                     left_out_);
  }

 private:
  std::string text_;
  std::size_t left_out_ = 0;
};

std::string benchmark_header(const Verdict& verdict) {
  return fmt::format(
      "| | benchmark | {} | now | change | interval | status | details "
      "|\n|---|---|--:|--:|--:|--:|---|---|\n",
      reference_column(verdict));
}

constexpr const char* kRuleHeader = "| | rule | ratio | status | details |\n|---|---|---|---|---|\n";
constexpr const char* kBudgetHeader = "| | budget | measured | status | details |\n|---|---|---|---|---|\n";

std::string benchmark_line(const Row& row, const Namer& namer) {
  const Cells cells = cells_of(row);
  std::vector<std::string> details = describe_why(row);
  details.insert(details.begin(), describe(row.reasons));
  std::erase(details, "");
  std::vector<std::string> lines{prose(join(details, "\n")), cells.rates};
  std::erase(lines, "");
  return fmt::format("| {} | {} | {} | {} | {} | {} | {} | {} |", mark(row.effect), code(namer.name(row)),
                     cells.baseline, cells.now, cells.change, cells.interval, cells.status,
                     join(lines, "<br>"));
}

std::string rule_line(const RuleRow& rule, const Namer& namer) {
  return fmt::format("| {} | {} | {} | {} | {} |", mark(rule.effect), code(namer.name(rule)),
                     describe_ratio(rule), name_of(rule.status), prose(describe(rule.reasons)));
}

std::string budget_line(const BudgetRow& budget, const Namer& namer) {
  return fmt::format("| {} | {} | {} | {} | {} |", mark(budget.effect), code(namer.name(budget)),
                     describe_amount(budget), name_of(budget.status), prose(describe_details(budget)));
}

// The lines of one kind of item: those to show, and those to fold.
struct Lines {
  std::vector<std::string> shown;
  std::vector<std::string> folded;
  void add(bool show, std::string line) { (show ? shown : folded).push_back(std::move(line)); }
};

}  // namespace

std::string markdown(const Verdict& verdict) {
  const Namer namer{verdict};
  std::vector<std::string> for_reviewers;
  Lines findings;
  Lines benchmarks;
  Lines rules;
  Lines budgets;
  Lines tests;
  for (const Finding* finding : ordered_findings(verdict)) {
    std::string line = fmt::format("- {} {}", finding->effect == Effect::pass ? "ℹ️" : mark(finding->effect),
                                   prose(namer.text(*finding)));
    if (finding->for_reviewers) {
      for_reviewers.push_back(line);
    } else {
      findings.add(finding->effect != Effect::pass, line);
    }
  }
  for (const Row* row : by_severity(verdict)) {
    benchmarks.add(needs_attention(*row), benchmark_line(*row, namer));
  }
  for (const RuleRow& rule : verdict.rules) {
    rules.add(rule.effect != Effect::pass || rule.status == RuleStatus::broken, rule_line(rule, namer));
  }
  for (const BudgetRow& budget : verdict.budgets) {
    budgets.add(budget.effect != Effect::pass || budget.status == RuleStatus::broken,
                budget_line(budget, namer));
  }
  for (const TestRow& test : verdict.tests) {
    if (test.effect == Effect::pass && !test.skipped) continue;
    tests.add(
        test.effect != Effect::pass,
        fmt::format("- {} {}: {}", mark(test.effect), code(namer.name(test)), prose(describe(test.reasons))));
  }
  std::vector<std::string> setups;
  for (const std::string& setup : describe_setups(verdict)) {
    setups.push_back("- Measured on " + prose(setup));
  }

  Document document{fmt::format("## {} KernelGate: {}\n\nResults: {}.\n\n**Next:** {}\n",
                                mark(verdict.effect()), headline(verdict), prose(tally(verdict)),
                                prose(describe(verdict.next_step())))};
  const auto fold = [&](const char* title, const std::string& header, const std::vector<std::string>& lines) {
    document.add(fmt::format("<details><summary>{} ({})</summary>\n\n{}", title, lines.size(), header), lines,
                 "\n</details>\n");
  };
  std::vector<std::string> scope;
  for (const std::string& line : describe_scope(verdict, false)) scope.push_back("- " + prose(line));
  document.add("### Tests\n\n", tests.shown);
  document.add("", scope);
  document.add("### For reviewers: changes to the gate itself\n\n", for_reviewers);
  document.add("### Problems\n\n", findings.shown);
  document.add(std::string{"### Rules\n\n"} + kRuleHeader, rules.shown);
  document.add(std::string{"### Budgets\n\n"} + kBudgetHeader, budgets.shown);
  document.add("### Benchmarks\n\n" + benchmark_header(verdict), benchmarks.shown);
  document.add("### Notes\n\n", findings.folded);
  fold("Skipped tests", "", tests.folded);
  fold("Other rules", kRuleHeader, rules.folded);
  fold("Other budgets", kBudgetHeader, budgets.folded);
  fold("Setups", "", setups);
  fold("Unchanged benchmarks", benchmark_header(verdict), benchmarks.folded);
  return document.text();
}

}  // namespace kg::gate::report
