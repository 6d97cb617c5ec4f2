// The values that fill page.html.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kainjow/mustache.hpp>
#include <stdexcept>

#include <boost/algorithm/string/replace.hpp>
#include <ranges>
#include "model/units.hpp"
#include "page_assets.hpp"
#include "report/report.hpp"
#include "report/wording.hpp"

namespace kg::gate::report {
namespace {

namespace mustache = kainjow::mustache;
using Value = mustache::data;
using Object = mustache::object;
using List = mustache::list;

// Leaves a section of the template out. An empty string would not.
constexpr bool kAbsent = false;

mustache::mustache parse_template(const std::string& text) {
  mustache::mustache parsed{text};
  if (!parsed.is_valid()) throw std::logic_error("page.html: " + parsed.error_message());
  parsed.set_custom_escape(
      [](const std::string& value) { return mustache::html_escape(printable(value, true)); });
  return parsed;
}

// A list whose heading is shown only if it has items.
Value section_of(const List& items) {
  return items.empty() ? Value{kAbsent} : Value{"items", items};
}

std::string coordinate(double pixels) {
  return fmt::format("{:.1f}", pixels);
}

std::string sort_key(double value) {
  return fmt::format("{:.6g}", value);
}

// The change and its interval, over the band that is tolerated. Each row has its own scale, on which the band
// takes a third of the width unless the change needs more room.
Value change_plot(const Row& row) {
  if (!row.ratio) return kAbsent;
  const double change = *row.ratio - 1;
  const double reach = std::max({3 * row.tolerance, 1.1 * (std::max(row.high - 1, 1 - row.low)), 1e-6});
  const auto x = [&](double fraction) { return 80 + 76 * fraction / reach; };
  return Object{{"label", fmt::format("{} {}, tolerance {}, detectable {}", format_change(*row.ratio),
                                      cells_of(row).interval, format_percent(row.tolerance),
                                      format_percent(row.detectable))},
                {"band_x", coordinate(x(-row.tolerance))},
                {"band_width", coordinate(x(row.tolerance) - x(-row.tolerance))},
                {"low_x", coordinate(x(row.low - 1))},
                {"high_x", coordinate(x(row.high - 1))},
                {"change_x", coordinate(x(change))}};
}

Value sample_plot(const Row& row) {
  std::vector<double> all = row.baseline_runs_us;
  all.insert(all.end(), row.new_runs_us.begin(), row.new_runs_us.end());
  if (all.empty()) return kAbsent;
  const double low = std::ranges::min(all);
  const double high = std::ranges::max(all);
  const auto dots_of = [&](const std::vector<double>& times) {
    List dots;
    dots.reserve(times.size());
    for (const double time : times) {
      const double x = high == low ? 240 : 80 + 320 * (time - low) / (high - low);
      dots.emplace_back(Object{{"x", coordinate(x)}, {"time", format_time(time)}});
    }
    return dots;
  };
  return Object{{"baseline_runs", dots_of(row.baseline_runs_us)},
                {"new_runs", dots_of(row.new_runs_us)},
                {"shortest", format_time(low)},
                {"longest", format_time(high)}};
}

Value causes_of(const Row& row) {
  List causes;
  for (const std::string& line : describe_causes(row.causes)) causes.emplace_back(line);
  return section_of(causes);
}

Value shares_of(const Explanation& explanation) {
  constexpr std::size_t kMostShares = 12;
  double longest_us = 1e-9;
  for (const Share& share : explanation.shares)
    longest_us = std::max({longest_us, share.before_us, share.after_us});
  const auto width = [&](double time) { return coordinate(120 * std::max(time, 0.0) / longest_us); };
  const auto time = [](double us) { return us > 0 ? format_time(us) : ""; };
  List shares;
  for (const Share& share : explanation.shares | std::views::take(kMostShares)) {
    shares.emplace_back(
        Object{{"part", share.part},
               {"before", time(share.before_us)},
               {"after", time(share.after_us)},
               {"lost", (share.lost_us() < 0 ? "-" : "+") + format_time(std::abs(share.lost_us()))},
               {"before_width", width(share.before_us)},
               {"after_width", width(share.after_us)}});
  }
  return section_of(shares);
}

// A table for each group.
Value figures_of(const Explanation& explanation) {
  List groups;
  for (auto first = explanation.figures.begin(); first != explanation.figures.end();) {
    List figures;
    const std::string& group = first->group;
    for (; first != explanation.figures.end() && first->group == group; ++first)
      figures.emplace_back(Object{{"what", first->what}, {"before", first->before}, {"after", first->after}});
    groups.emplace_back(Object{{"group", group}, {"items", figures}});
  }
  return groups;
}

Value explanation_of(const Row& row) {
  if (!row.explanation) return kAbsent;
  const Explanation& explanation = *row.explanation;
  return Object{{"cause", describe_cause(explanation)},
                {"place", explanation.place.empty() ? Value{kAbsent} : Value{explanation.place}},
                {"source", explanation.source},
                {"shares", shares_of(explanation)},
                {"figures", figures_of(explanation)}};
}

Value history_of(const Row& row) {
  List history;
  for (const AcceptedTime& accepted : row.history) {
    history.emplace_back(Object{{"date", accepted.date},
                                {"time", format_time(accepted.time_us)},
                                {"driver", accepted.driver},
                                {"reason", accepted.reason}});
  }
  return section_of(history);
}

Value number_cell(const std::optional<double>& value, const std::string& text) {
  return value ? Object{{"key", sort_key(*value)}, {"text", text}} : Object{};
}

Value bandwidth_of(const Row& row) {
  if (!row.counters.contains("peak_bandwidth_share")) return kAbsent;
  const double share = row.counters.at("peak_bandwidth_share");
  return Object{{"key", sort_key(share)},
                {"share", fmt::format("{:.3f}", share)},
                {"percent", fmt::format("{:.0f}", 100 * share)}};
}

Value benchmark_of(const Row& row, const Namer& namer, std::size_t rank) {
  constexpr std::size_t kMostOpenRows = 10;
  const Cells cells = cells_of(row);
  std::vector<std::string> facts{cells.rates, row.source};
  std::erase(facts, "");
  // Assigned one by one, because an initialiser list would copy the plots twice.
  Value benchmark;
  benchmark["name"] = namer.name(row);
  benchmark["note"] = row.reasons.empty() ? Value{kAbsent} : Value{describe(row.reasons)};
  benchmark["effect"] = name_of(row.effect);
  benchmark["needs_attention"] = needs_attention(row);
  benchmark["open"] = row.effect != Effect::pass && rank < kMostOpenRows;
  benchmark["rank"] = std::to_string(rank);
  benchmark["status"] = cells.status;
  benchmark["numbers"] = List{number_cell(row.baseline_us, cells.baseline),
                              number_cell(row.new_us, cells.now), number_cell(row.ratio, cells.change)};
  benchmark["change_plot"] = change_plot(row);
  benchmark["interval"] = number_cell(row.ratio ? std::optional{row.high} : std::nullopt, cells.interval);
  benchmark["bandwidth"] = bandwidth_of(row);
  benchmark["sample_plot"] = sample_plot(row);
  benchmark["facts"] = join(facts, " · ");
  benchmark["reference"] = row.reference == Reference::base ? "base" : "baseline";
  benchmark["explanation"] = explanation_of(row);
  benchmark["causes"] =
      row.explanation && !row.explanation->figures.empty() && !row.explanation->cause.empty()
          ? Value{kAbsent}
          : causes_of(row);
  benchmark["history"] = history_of(row);
  return benchmark;
}

// One row at a time, because the values of all rows would take many times the memory of the page.
std::string render_benchmarks(const std::string& section, const Verdict& verdict, const Namer& namer) {
  mustache::mustache row_template = parse_template(section);
  std::string rows;
  std::size_t rank = 0;
  for (const Row* row : by_severity(verdict)) rows += row_template.render(benchmark_of(*row, namer, rank++));
  return rows;
}

Value problems_of(const Verdict& verdict, const Namer& namer) {
  List problems;
  const auto add = [&](Effect effect, const std::string& text) {
    problems.emplace_back(Object{{"effect", name_of(effect)}, {"text", text}});
  };
  // A wrong result comes first.
  for (const TestRow& test : verdict.tests) {
    if (test.effect != Effect::pass) add(test.effect, namer.name(test) + ": " + describe(test.reasons));
  }
  for (const Finding* finding : ordered_findings(verdict)) add(finding->effect, namer.text(*finding));
  for (const TestRow& test : verdict.tests) {
    if (test.effect == Effect::pass && test.skipped)
      add(test.effect, namer.name(test) + " skipped: " + describe(test.reasons));
  }
  return section_of(problems);
}

Value rules_of(const Verdict& verdict, const Namer& namer) {
  List rules;
  for (const RuleRow& rule : verdict.rules) {
    rules.emplace_back(Object{{"effect", name_of(rule.effect)},
                              {"name", namer.name(rule)},
                              {"note", describe(rule.reasons)},
                              {"status", name_of(rule.status)},
                              {"ratio", describe_ratio(rule)},
                              {"benchmark", rule.benchmark},
                              {"against", rule.against}});
  }
  return section_of(rules);
}

Value budgets_of(const Verdict& verdict, const Namer& namer) {
  List budgets;
  for (const BudgetRow& budget : verdict.budgets) {
    budgets.emplace_back(Object{{"effect", name_of(budget.effect)},
                                {"name", namer.name(budget)},
                                {"details", describe_details(budget)},
                                {"status", name_of(budget.status)},
                                {"amount", describe_amount(budget)}});
  }
  return section_of(budgets);
}

}  // namespace

std::string history_html(const std::string& json) {
  Value page;
  page["style"] = kPageStyle;
  page["script"] = kHistoryScript;
  // Inside a script, "</script>" in a name would end it.
  page["data"] = boost::replace_all_copy(json, "<", "\\u003c");
  return parse_template(kHistoryTemplate).render(page);
}

std::string html(const Verdict& verdict) {
  const Namer namer{verdict};
  Value page;
  page["style"] = kPageStyle;
  page["script"] = kPageScript;
  page["headline"] = headline(verdict);
  page["effect"] = name_of(verdict.effect());
  page["tally"] = tally(verdict);
  std::vector<std::string> facts = describe_scope(verdict, true);
  std::ranges::move(describe_setups(verdict), std::back_inserter(facts));
  page["setups"] = join(facts, "\n");
  page["next_step"] = describe(verdict.next_step());
  page["problems"] = problems_of(verdict, namer);
  page["reference"] = reference_column(verdict);
  page["has_benchmarks"] = !verdict.benchmarks.empty();
  // What a plain lambda returns is read as a template again, braces in names included. A lambda2's is not.
  page["each_benchmark"] = mustache::lambda2{[&](const std::string& section, const mustache::renderer&) {
    return render_benchmarks(section, verdict, namer);
  }};
  page["rules"] = rules_of(verdict, namer);
  page["budgets"] = budgets_of(verdict, namer);

  std::string text;
  parse_template(kPageTemplate).render(page, mustache::mustache::render_handler{[&](const std::string& part) {
                                         text += part;
                                       }});
  return text;
}

}  // namespace kg::gate::report
