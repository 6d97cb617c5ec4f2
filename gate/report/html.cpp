#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/units.hpp"
#include "page_assets.hpp"
#include "report/report.hpp"
#include "report/wording.hpp"

namespace kg::gate::report {
namespace {

// The change and its interval, over the band that is tolerated. Each row has its own scale, on which the band
// takes a third of the width unless the change needs more room.
std::string change_plot(const Row& row) {
  if (!row.ratio) return "";
  const double change = *row.ratio - 1;
  const double reach = std::max({3 * row.tolerance, 1.1 * (std::abs(change) + row.margin), 1e-6});
  const auto x = [&](double fraction) { return 80 + 76 * fraction / reach; };
  return fmt::format(
      R"(<svg width="160" height="16" role="img" aria-label="{0} ±{1}, tolerance {2}"><title>{0} ±{1}, tolerance {2}</title>)"
      R"(<rect class="band" x="{3:.1f}" width="{4:.1f}" height="16"/><path class="axis" d="M80 0v16"/>)"
      R"(<path class="interval" d="M{5:.1f} 8H{6:.1f}"/><circle cx="{7:.1f}" cy="8" r="3"/></svg>)",
      format_change(*row.ratio), format_percent(row.margin), format_percent(row.tolerance), x(-row.tolerance),
      x(row.tolerance) - x(-row.tolerance), x(change - row.margin), x(change + row.margin), x(change));
}

std::string sample_plot(const Row& row) {
  std::vector<double> all = row.baseline_runs_us;
  all.insert(all.end(), row.new_runs_us.begin(), row.new_runs_us.end());
  if (all.empty()) return "";
  const double low = std::ranges::min(all);
  const double high = std::ranges::max(all);
  std::string svg =
      R"(<h3>Each process</h3><svg width="420" height="58"><text y="14">baseline</text><text y="34">now</text>)";
  const auto add_dots = [&](const std::vector<double>& times, const char* kind, int y) {
    for (const double time : times) {
      svg += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{}" r="4"><title>{}</title></circle>)", kind,
                         high == low ? 240 : 80 + 320 * (time - low) / (high - low), y, format_time(time));
    }
  };
  add_dots(row.baseline_runs_us, "old", 10);
  add_dots(row.new_runs_us, "sample", 30);
  return svg +
         fmt::format(R"(<text x="76" y="54">{}</text><text x="404" y="54" text-anchor="end">{}</text></svg>)",
                     format_time(low), format_time(high));
}

std::string table_row(std::initializer_list<std::string> cells, const char* tag = "td") {
  std::string html = "<tr>";
  for (const std::string& cell : cells) html += fmt::format("<{0}>{1}</{0}>", tag, escape_markup(cell));
  return html + "</tr>";
}

std::string titled_table(const char* title, std::initializer_list<std::string> header,
                         const std::string& rows) {
  return rows.empty() ? ""
                      : fmt::format("<h3>{}</h3><table>{}{}</table>", title, table_row(header, "th"), rows);
}

std::string details_of(const Row& row, const Cells& cells) {
  std::string causes;
  for (const Cause& cause : row.causes) {
    causes += table_row({cause.kernel, cause.what, cause.before, cause.after});
  }
  std::string history;
  for (const AcceptedTime& accepted : row.history) {
    history += table_row({accepted.date, format_time(accepted.time_us), accepted.driver, accepted.reason});
  }
  std::vector<std::string> facts{cells.rates, row.source};
  std::erase(facts, "");
  return fmt::format(
      "<div>{}<p>{}</p></div><div>{}{}</div>", sample_plot(row), escape_markup(join(facts, " · ")),
      titled_table("What changed in its kernels", {"kernel", "what", "before", "after"}, causes),
      titled_table("Accepted baselines", {"date", "time", "driver", "reason"}, history));
}

std::string number_cell(const std::optional<double>& key, const std::string& text) {
  return key ? fmt::format(R"(<td class="number" data-key="{:.6g}">{}</td>)", *key, text) : "<td></td>";
}

std::string benchmark_rows(const Row& row, const Namer& namer, std::size_t rank) {
  const Cells cells = cells_of(row);
  const bool open = row.effect != Effect::pass && rank < 10;
  const auto share = row.counters.contains("peak_bandwidth_share")
                         ? std::optional{row.counters.at("peak_bandwidth_share")}
                         : std::nullopt;
  return fmt::format(
      R"(<tbody class="{}{}"><tr><td><button aria-expanded="{}">{}</button>{}</td><td class="status" data-key="{}">{}</td>{}{}{}<td>{}</td>{}{}</tr>)"
      R"(<tr{}><td colspan="8"><section>{}</section></td></tr></tbody>)"
      "\n",
      name_of(row.effect), needs_attention(row) ? " attention" : "", open, escape_markup(namer.name(row)),
      row.note.empty() ? "" : "<small>" + escape_markup(row.note) + "</small>", rank, cells.status,
      number_cell(row.baseline_us, cells.baseline), number_cell(row.new_us, cells.now),
      number_cell(row.ratio, cells.change), change_plot(row),
      number_cell(row.ratio ? std::optional{row.detectable} : std::nullopt, cells.detectable),
      number_cell(share, fmt::format(R"(<meter value="{:.3f}"></meter> {:.0f}%)", share.value_or(0),
                                     100 * share.value_or(0))),
      open ? "" : " hidden", details_of(row, cells));
}

std::string benchmark_table(const Verdict& verdict, const Namer& namer) {
  if (verdict.benchmarks.empty()) return "";
  std::string html =
      R"(<h2>Benchmarks</h2><p><input id="filter" type="search" placeholder="Filter by name or status" aria-label="Filter">)"
      R"( <label><input id="attention" type="checkbox"> needs attention</label> <output id="count"></output></p>)"
      R"(<div class="scroll"><table id="benchmarks"><thead><tr><th><button>benchmark</button></th><th><button>status</button></th>)";
  for (const char* column : {"baseline", "now", "change"}) {
    html += fmt::format(R"(<th class="number"><button>{}</button></th>)", column);
  }
  html += "<th>interval and tolerance</th>";
  for (const char* column : {"detects", "of peak bandwidth"}) {
    html += fmt::format(R"(<th class="number"><button>{}</button></th>)", column);
  }
  html += "</tr></thead>\n";
  std::size_t rank = 0;
  for (const Row* row : by_severity(verdict)) html += benchmark_rows(*row, namer, rank++);
  return html + "</table></div>";
}

std::string problem_list(const Verdict& verdict, const Namer& namer) {
  std::string items;
  const auto add = [&](Effect effect, const std::string& text) {
    items += fmt::format(R"(<li class="{}">{}</li>)", name_of(effect), escape_markup(text));
  };
  for (const Finding* finding : ordered_findings(verdict)) add(finding->effect, namer.text(*finding));
  for (const TestRow& test : verdict.tests) {
    if (test.effect != Effect::pass || test.skipped) {
      add(test.effect, namer.name(test) + (test.skipped ? " skipped: " : ": ") + test.note);
    }
  }
  return items.empty() ? "" : "<ul>" + items + "</ul>";
}

std::string rule_table(const Verdict& verdict, const Namer& namer) {
  std::string rows;
  for (const RuleRow& rule : verdict.rules) {
    rows += fmt::format(
        R"(<tr class="{}"><td>{}<small>{}</small></td><td class="status">{}</td><td>{}</td><td>{} against {}</td></tr>)",
        name_of(rule.effect), escape_markup(namer.name(rule)), escape_markup(rule.note), name_of(rule.status),
        describe_ratio(rule), escape_markup(rule.benchmark), escape_markup(rule.against));
  }
  if (rows.empty()) return "";
  return fmt::format(R"(<h2>Rules</h2><div class="scroll"><table id="rules">{}{}</table></div>)",
                     table_row({"rule", "status", "ratio", "speed of"}, "th"), rows);
}

}  // namespace

std::string html(const Verdict& verdict) {
  const Namer namer{verdict};
  return fmt::format(
      R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>KernelGate: {0}</title><style>{1}</style></head>
<body><h1 class="{2}">KernelGate: <span class="status">{0}</span></h1>
<p>{3}<small>{4}</small></p><p><b>Next:</b> {5}</p>
{6}{7}{8}
<script>{9}</script></body></html>
)",
      headline(verdict), kPageStyle, name_of(verdict.effect()), escape_markup(tally(verdict)),
      escape_markup(join(describe_setups(verdict), "\n")), escape_markup(verdict.next_step()),
      problem_list(verdict, namer), benchmark_table(verdict, namer), rule_table(verdict, namer), kPageScript);
}

}  // namespace kg::gate::report
