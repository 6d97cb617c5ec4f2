#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include <array>
#include "model/counts.hpp"
#include "model/kernel_names.hpp"
#include "model/units.hpp"

namespace kg::gate::report {
namespace {

std::string describe_rates(const Counters& counters) {
  std::vector<std::string> parts;
  if (counters.contains("solver_iterations") && counters.contains("seconds_per_iteration") &&
      counters.contains("residual")) {
    parts.push_back(fmt::format("{} iterations of {}, residual {:.3g}", counters.at("solver_iterations"),
                                format_time(1e6 * counters.at("seconds_per_iteration")),
                                counters.at("residual")));
  } else if (counters.contains("operations_per_second")) {
    parts.push_back(format_rate(counters.at("operations_per_second"), "op/s"));
  }
  if (counters.contains("bytes_per_second")) {
    parts.push_back(format_rate(counters.at("bytes_per_second"), "B/s"));
    if (counters.contains("peak_bandwidth_share")) {
      parts.back() += fmt::format(" ({:.0f}% of peak)", 100 * counters.at("peak_bandwidth_share"));
    }
  }
  return join(parts);
}

template <class Items, class Label>
void add_tally(std::vector<std::string>& parts, const Items& items, const char* noun, const Label& label_of) {
  if (items.empty()) return;
  std::map<std::pair<Effect, std::string>, std::size_t> counts;
  for (const auto& item : items) ++counts[{item.effect, label_of(item)}];
  std::vector<std::string> groups;
  groups.reserve(counts.size());
  for (const auto& [key, count] : counts) groups.push_back(fmt::format("{} {}", count, key.second));
  parts.push_back(fmt::format("{} ({})", count_of(items.size(), noun), join(groups)));
}

// Counts the benchmarks that passed by the top of their intervals.
std::string describe_what_is_ruled_out(const Verdict& verdict) {
  if (verdict.effect() == Effect::undecided) return "";
  constexpr std::array kSteps{0.01, 0.025, 0.05};
  std::array<std::size_t, kSteps.size() + 1> counts{};
  double worst = 0;
  std::size_t unjudged = 0;
  for (const Row& row : verdict.benchmarks) {
    if (!row.new_us || row.effect != Effect::pass) continue;
    if (!row.ratio || !row.gated || effect_of(row.status) != Effect::pass) {
      ++unjudged;
      continue;
    }
    // As the table rounds it.
    ++counts.at(static_cast<std::size_t>(
        std::ranges::count_if(kSteps, [&](double step) { return row.high - 1 >= step + 0.0005; })));
    worst = std::max(worst, row.high - 1);
  }
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts.at(i) == 0) continue;
    parts.push_back(
        fmt::format("{:g}% in {}", i < kSteps.size() ? 100 * kSteps.at(i) : std::ceil(100 * worst),
                    parts.empty() ? count_of(counts.at(i), "benchmark") : std::to_string(counts.at(i))));
  }
  std::vector<std::string> sentences;
  if (!parts.empty())
    sentences.push_back(
        fmt::format("This run rules out a slowdown of more than {}.", join(parts, ", of more than ")));
  if (!parts.empty() && unjudged != 0)
    sentences.push_back(fmt::format("{} passed without such a bound.", count_of(unjudged, "benchmark")));
  return join(sentences, " ");
}

// "" if one part lost nearly all.
std::string describe_shares(const std::vector<Share>& shares) {
  double lost_us = 0;
  for (const Share& share : shares) lost_us += std::max(share.lost_us(), 0.0);
  std::vector<std::string> parts;
  for (const Share& share : shares) {
    if (share.lost_us() >= 0.1 * lost_us && parts.size() < 3)
      parts.push_back(fmt::format("{} {:.0f}%", share.part, 100 * share.lost_us() / lost_us));
  }
  return parts.empty() || shares.front().lost_us() > 0.9 * lost_us ? "" : "of the lost time: " + join(parts);
}

// A line for each kind of check, with the tests that lack it.
std::vector<std::string> describe_unchecked(const Verdict& verdict, bool is_whole) {
  constexpr std::size_t kMostLinesInBrief = 4;
  std::vector<std::string> kinds;
  std::map<std::string, std::vector<std::string>> tests;
  for (const Item& item : verdict.unchecked) {
    const auto [place, is_new] = tests.try_emplace(describe(item.reasons));
    if (is_new) kinds.push_back(place->first);
    if (std::ranges::count(place->second, item.name) == 0) place->second.push_back(item.name);
  }
  std::vector<std::string> lines;
  for (const std::string& kind : kinds) {
    if (!is_whole && lines.size() + 1 == kMostLinesInBrief && kinds.size() > kMostLinesInBrief) {
      lines.push_back(fmt::format("Not checked: {} more, which the HTML and JSON reports list.",
                                  kinds.size() - lines.size()));
      break;
    }
    std::vector<std::string> names = tests.at(kind);
    const std::size_t others = is_whole || names.size() <= 3 ? 0 : names.size() - 2;
    names.resize(names.size() - others);
    lines.push_back(fmt::format("Not checked in {}{}: {}.", join(names),
                                others == 0 ? "" : fmt::format(" and {} more", others),
                                is_whole ? kind : shortened(kind, 300)));
  }
  return lines;
}

// To a tenth, and never minus zero.
double percent_change(double ratio) {
  return std::round(1000 * (ratio - 1)) / 10 + 0.0;
}

std::string status_text(const Row& row) {
  if (!row.gated) return "reported";
  const bool excused = row.effect == Effect::pass && effect_of(row.status) != Effect::pass;
  return std::string{name_of(row.status)} + (excused ? " but allowed" : "");
}

}  // namespace

Cells cells_of(const Row& row) {
  return {.status = status_text(row),
          .baseline = row.baseline_us ? format_time(*row.baseline_us) : "",
          .now = row.new_us ? format_time(*row.new_us) : "",
          .change = row.ratio ? format_change(*row.ratio) : "",
          .interval = row.ratio ? fmt::format("({:+.1f} to {:+.1f})", percent_change(row.low),
                                              percent_change(row.high))
                                : "",
          .rates = describe_rates(row.counters)};
}

std::string describe_ratio(const RuleRow& rule) {
  return (rule.ratio ? fmt::format("{:.3f}, ", *rule.ratio) : "") +
         fmt::format("at least {:g}", rule.at_least);
}

std::string describe_amount(const BudgetRow& budget) {
  const auto text = [&](const std::optional<double>& amount) {
    return format_count(budget.counter, amount.value_or(0));
  };
  std::vector<std::string> parts;
  if (budget.value) parts.push_back(text(budget.value));
  if (budget.is_relative && budget.reference) parts.push_back("was " + text(budget.reference));
  if (budget.bound && !(budget.is_relative && text(budget.bound) == text(budget.reference)))
    parts.push_back((budget.lower_is_better ? "at most " : "at least ") + text(budget.bound));
  return join(parts);
}

std::string describe_details(const BudgetRow& budget) {
  std::vector<std::string> lines = describe_causes(budget.causes);
  if (!budget.reasons.empty()) lines.insert(lines.begin(), describe(budget.reasons));
  return join(lines, "\n");
}

std::vector<std::string> describe_causes(const std::vector<Cause>& causes) {
  std::set<std::string> kernels;
  for (const Cause& cause : causes) kernels.insert(cause.kernel);
  const std::map<std::string, std::string> names = short_names(kernels);
  std::vector<std::string> lines;
  const std::string* kernel = nullptr;
  for (const Cause& cause : causes) {
    if (kernel != nullptr && *kernel == cause.kernel) {
      lines.back() += ", ";
    } else {
      lines.push_back(cause.kernel.empty() ? "" : names.at(cause.kernel) + ": ");
    }
    kernel = &cause.kernel;
    lines.back() += cause.what + (cause.before.empty() ? "" : ' ' + cause.before + " ->") +
                    (cause.after.empty() ? "" : ' ' + cause.after);
  }
  return lines;
}

std::string describe_cause(const Explanation& explanation) {
  return (explanation.kernel.empty() ? "" : explanation.kernel + ": ") +
         (explanation.cause.empty() ? "no cause found" : describe(explanation.cause));
}

std::vector<std::string> describe_why(const Row& row) {
  if (!row.explanation) return describe_causes(row.causes);
  const Explanation& explanation = *row.explanation;
  std::vector<std::string> lines{describe_cause(explanation)};
  if (!explanation.place.empty()) lines.push_back(explanation.place);
  if (const std::string shares = describe_shares(explanation.shares); !shares.empty())
    lines.push_back(shares);
  if (explanation.cause.empty()) std::ranges::move(describe_causes(row.causes), std::back_inserter(lines));
  return lines;
}

const char* reference_column(const Verdict& verdict) {
  return std::ranges::count(verdict.benchmarks, Reference::base, &Row::reference) != 0 ? "base" : "baseline";
}

std::string headline(const Verdict& verdict) {
  if (verdict.effect() == Effect::pass) return verdict.partial() ? "PASS (partial)" : "PASS";
  return verdict.effect() == Effect::undecided ? "NO VERDICT" : "FAIL";
}

std::string tally(const Verdict& verdict) {
  std::vector<std::string> parts;
  add_tally(parts, verdict.benchmarks, "benchmark", status_text);
  const auto outcome_of = [](const auto& rule) {
    if (rule.status == RuleStatus::broken && rule.effect != Effect::fail) return "broken but excused";
    return rule.status == RuleStatus::holds ? "held" : name_of(rule.status);
  };
  add_tally(parts, verdict.rules, "rule", outcome_of);
  add_tally(parts, verdict.budgets, "budget", outcome_of);
  add_tally(parts, verdict.tests, "test", [](const TestRow& test) {
    if (test.effect == Effect::pass) return test.skipped ? "skipped" : "passed";
    return test.effect == Effect::undecided ? "undecided" : "failed";
  });
  for (const Outcome outcome : {Outcome::unchanged, Outcome::not_run}) {
    const std::vector<Planned> planned = verdict.with_outcome(outcome);
    if (!planned.empty()) parts.push_back(fmt::format("{} {}", planned.size(), name_of(outcome)));
  }
  return parts.empty() ? "no benchmark or test ran" : join(parts);
}

std::vector<std::string> describe_setups(const Verdict& verdict) {
  std::set<std::string> lines;
  for (const Setup& setup : verdict.setups) lines.insert(gate::describe(setup.measured));
  lines.erase("");
  return {lines.begin(), lines.end()};
}

std::vector<std::string> describe_scope(const Verdict& verdict, bool is_whole) {
  constexpr std::size_t kLongestList = 600;  // the verdict file has all
  std::vector<std::string> lines;
  if (const std::string line = describe_what_is_ruled_out(verdict); !line.empty()) lines.push_back(line);
  for (const auto& [outcome, words] :
       {std::pair{Outcome::unchanged, "Unchanged, so not run"}, {Outcome::not_run, "Not run"}}) {
    if (outcome == Outcome::unchanged && !is_whole) continue;
    std::vector<std::string> names;
    for (const Planned& planned : verdict.with_outcome(outcome)) names.push_back(planned.name);
    if (!names.empty()) lines.push_back(fmt::format("{}: {}", words, shortened(join(names), kLongestList)));
  }
  if (!verdict.changed_kernels.empty())
    lines.emplace_back(
        "Not checked: which changed kernels nothing ran, because some tests did not run here.");
  std::ranges::move(describe_unchecked(verdict, is_whole), std::back_inserter(lines));
  return lines;
}

bool needs_attention(const Row& row) {
  return (row.gated && row.status != Status::ok) || row.effect != Effect::pass || !row.reasons.empty();
}

std::vector<const Row*> by_severity(const Verdict& verdict) {
  std::vector<const Row*> rows;
  rows.reserve(verdict.benchmarks.size());
  for (const Row& row : verdict.benchmarks) rows.push_back(&row);
  std::ranges::stable_sort(rows, {}, [](const Row* row) {
    return std::tuple{row->effect, !row->gated, row->gated ? row->status : Status::ok,
                      row->gated && row->status == Status::slower ? -row->ratio.value_or(1) : 0};
  });
  return rows;
}

std::vector<const Finding*> ordered_findings(const Verdict& verdict) {
  std::vector<const Finding*> findings;
  findings.reserve(verdict.findings.size());
  for (const Finding& finding : verdict.findings) findings.push_back(&finding);
  std::ranges::stable_sort(findings, {}, [](const Finding* finding) {
    return std::pair{!finding->for_reviewers, finding->effect};
  });
  return findings;
}

Namer::Namer(const Verdict& verdict) {
  std::set<std::string> gpus;
  const auto collect = [&](const auto& items) {
    for (const Item& item : items) gpus.insert(item.gpu);
  };
  collect(verdict.benchmarks);
  collect(verdict.tests);
  collect(verdict.findings);
  for (const char* no_model : {"", "host", "native"}) gpus.erase(no_model);
  several_gpus_ = gpus.size() > 1;
}

std::string Namer::prefix(const Item& item) const {
  return several_gpus_ && !item.gpu.empty() ? item.gpu + ": " : "";
}

}  // namespace kg::gate::report
