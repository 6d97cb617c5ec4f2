#include "report/brief.hpp"

#include <algorithm>
#include <map>

#include "report/wording.hpp"

namespace kg::gate::report {
namespace {

// Sizes, seeds and addresses differ between the victims of one fault.
std::string cause_of(const Item& item) {
  std::string text = item.gpu + describe(item.reasons);
  std::erase_if(text, [](char character) { return character >= '0' && character <= '9'; });
  return item.reasons.empty() ? item.name : text;
}

class Screen {
 public:
  // The first `most` of them that have a cause of their own. Each then names those that share it.
  template <class T>
  std::vector<T> errors(const std::vector<const T*>& items, std::size_t most) {
    std::vector<T> shown;
    std::map<std::string, std::size_t> places;
    std::map<std::size_t, std::vector<std::string>> victims;
    std::vector<std::string> others;
    for (const T* item : items) {
      const auto [place, is_new] = places.try_emplace(cause_of(*item), shown.size());
      if (is_new && shown.size() < most) {
        shown.push_back(*item);
      } else {
        (place->second < most ? victims[place->second] : others).push_back(item->name);
      }
    }
    for (T& item : shown)
      item.reasons = quoting(first_lines(describe(item.reasons), kLinesOfErrors / shown.size()));
    for (const auto& [place, names] : victims)
      add_line(shown[place], {Why::same_error_in, names.size(), listed(names)});
    if (!others.empty()) add_line(shown.back(), {Why::other_errors_in, others.size(), listed(others)});
    return shown;
  }

  template <class T>
  void take(std::vector<T>& shown, const std::vector<const T*>& items, std::size_t most) {
    for (std::size_t i = 0; i < std::min(most, items.size()); ++i) shown.push_back(*items[i]);
    left_out_ += items.size() - std::min(most, items.size());
  }

  [[nodiscard]] std::size_t left_out() const { return left_out_; }

  static std::string first_lines(const std::string& text, std::size_t most) {
    std::vector<std::string> lines = lines_of(text);
    std::erase(lines, "");
    if (lines.size() <= most) return join(lines, "\n");
    lines.resize(most);
    return join(lines, "\n") + " …";
  }

 private:
  static constexpr std::size_t kLinesOfErrors = 12;

  static std::string listed(const std::vector<std::string>& names) { return shortened(join(names), 150); }
  static void add_line(Item& item, const Reason& line) {
    item.reasons = quoting(describe(item.reasons) + '\n' + describe({line}));
  }

  std::size_t left_out_ = 0;
};

template <class T, class Items, class Predicate>
std::vector<const T*> those(const Items& items, const Predicate& is_wanted) {
  std::vector<const T*> found;
  for (const auto& each : items) {
    if constexpr (std::is_pointer_v<typename Items::value_type>) {
      if (is_wanted(*each)) found.push_back(each);
    } else if (is_wanted(each)) {
      found.push_back(&each);
    }
  }
  return found;
}

}  // namespace

Verdict brief(const Verdict& verdict) {
  const auto is_a_problem = [](const Item& item) { return item.effect != Effect::pass; };
  const bool is_green = verdict.effect() == Effect::pass;
  Screen screen;
  Verdict shown;

  auto tests = those<TestRow>(verdict.tests, is_a_problem);
  // These have a source line, and the others are often their victims.
  std::ranges::stable_partition(tests, [](const TestRow* test) { return test->is_the_sanitizers; });
  shown.tests = screen.errors(tests, 2);

  // The tally counts the others.
  const auto skipped = std::ranges::find_if(
      verdict.tests, [&](const TestRow& test) { return test.skipped && !is_a_problem(test); });
  if (is_green && skipped != verdict.tests.end()) shown.tests.push_back(*skipped);

  const std::vector<const Row*> rows = by_severity(verdict);
  const auto has_no_time = [&](const Row& row) { return is_a_problem(row) && !row.ratio; };
  shown.benchmarks = screen.errors(those<Row>(rows, has_no_time), 3);
  screen.take(shown.benchmarks,
              those<Row>(rows, [&](const Row& row) { return is_a_problem(row) && row.ratio; }), 8);
  const auto is_worth_a_word = [&](const Row& row) { return !is_a_problem(row) && needs_attention(row); };
  screen.take(shown.benchmarks, those<Row>(rows, is_worth_a_word), is_green ? 2 : 0);
  for (Row& row : shown.benchmarks) {
    if (!is_a_problem(row)) row.causes.clear();
  }

  const auto is_broken = [&](const auto& rule) {
    return is_a_problem(rule) || rule.status == RuleStatus::broken;
  };
  screen.take(shown.rules, those<RuleRow>(verdict.rules, is_broken), is_green ? 1 : 4);
  screen.take(shown.budgets, those<BudgetRow>(verdict.budgets, is_broken), is_green ? 1 : 4);

  const std::vector<const Finding*> findings = ordered_findings(verdict);
  const auto is_a_note = [&](const Finding& finding) {
    return !is_a_problem(finding) && !finding.for_reviewers;
  };
  screen.take(shown.findings, those<Finding>(findings, is_a_problem), 6);
  const std::size_t problems = shown.findings.size();
  screen.take(
      shown.findings,
      those<Finding>(findings, [&](const Finding& each) { return !is_a_problem(each) && !is_a_note(each); }),
      4);
  screen.take(shown.findings, those<Finding>(findings, is_a_note), is_green ? 4 : 8);
  for (std::size_t i = problems; i < shown.findings.size(); ++i)
    shown.findings[i].reasons = quoting(Screen::first_lines(describe(shown.findings[i].reasons), 3));
  if (screen.left_out() != 0) shown.add_finding(Effect::pass, {Why::more_in_the_report, screen.left_out()});
  return shown;
}

}  // namespace kg::gate::report
