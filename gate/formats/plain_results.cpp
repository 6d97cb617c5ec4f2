#include "formats/plain_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>

#include "formats/csv.hpp"
#include "formats/encoding.hpp"
#include "formats/json_tree.hpp"
#include "formats/named_benchmarks.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

constexpr std::array<std::string_view, 3> kColumns{"name", "value", "unit"};

// Nothing if it is no unit of time. Capitals are not folded, because "Ms" and "S" are other units.
std::optional<double> microseconds_in(std::string unit) {
  static const std::map<std::string, double> units{
      {"ns", 1e-3},         {"nsec", 1e-3}, {"nanosecond", 1e-3}, {"us", 1},      {"\u00B5s", 1},
      {"\u03BCs", 1},       {"usec", 1},    {"microsecond", 1},   {"ms", 1e3},    {"msec", 1e3},
      {"millisecond", 1e3}, {"s", 1e6},     {"sec", 1e6},         {"second", 1e6}};
  boost::trim(unit);
  if (unit.ends_with("secs") || unit.ends_with("seconds")) unit.pop_back();
  return units.contains(unit) ? std::optional{units.at(unit)} : std::nullopt;
}

Measured measured_in(double value, const std::string& unit) {
  if (unit.empty()) throw InputError{"it has no unit"};
  // "ns/iter" is a time too.
  if (const std::optional<double> microseconds = microseconds_in(unit.substr(0, unit.find('/'))))
    return {.runs_us = {value * *microseconds}};
  const std::size_t slash = unit.rfind('/');
  const std::string capitals = boost::to_upper_copy(unit);
  double period_us = slash == std::string::npos ? 0 : microseconds_in(unit.substr(slash + 1)).value_or(0);
  if (capitals.ends_with("FLOPS") || capitals == "TOPS" || capitals == "FPS") period_us = 1e6;
  if (period_us == 0) {
    throw InputError{fmt::format(R"(the unit "{}" is unknown; use ns, us, ms or s, or a rate such as GB/s)",
                                 shortened(unit, 40))};
  }
  // A rate is judged as the time for one of what it counts, such as one GB.
  return {
      .runs_us = {period_us / value}, .identity = {.mode = kRateTime + unit}, .counters = {{"rate", value}}};
}

void add_result(NamedBenchmarks& benchmarks, const std::string& name, double value, const std::string& unit) {
  if (name.empty()) throw InputError{"it has no name"};
  Measured measured = within(shortened(name, 200), [&] { return measured_in(value, unit); });
  measured.identity.full_name = name;
  benchmarks.add(name, std::move(measured));
}

// Hands over each object of the list as it closes, so that a long list needs no tree.
class ListReader final : public JsonTree {
 public:
  explicit ListReader(NamedBenchmarks& benchmarks) : JsonTree(false), benchmarks_(benchmarks) {}

  bool end_object() override {
    if (depth() != 2) return JsonTree::end_object();
    within(fmt::format("entry {}", ++count_), [&] {
      const Json& entry = innermost();
      add_result(benchmarks_, field<std::string>(entry, "name"), value_in(field<Json>(entry, "value")),
                 field<std::string>(entry, "unit", ""));
    });
    close_and_drop();
    return true;
  }

 private:
  static double value_in(const Json& value) {
    if (value.is_number()) return value.get<double>();
    if (value.is_null()) return NAN;  // as NaN is read
    // A script that prints its JSON often puts numbers in quotes.
    const std::string text = value.is_string() ? value.get<std::string>() : "";
    const double number = text.find(',') == std::string::npos ? parse_number(text, '.') : NAN;
    if (std::isnan(number)) throw InputError{R"(its "value" is no number)"};
    return number;
  }

  NamedBenchmarks& benchmarks_;
  std::size_t count_ = 0;
};

bool is_a_list(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos || text[first] != '[') return false;
  // A line of a log may open with a bracket too.
  const std::size_t second = text.find_first_not_of(kSpace, first + 1);
  return second != std::string_view::npos && (text[second] == '{' || text[second] == ']');
}

// Excel's line "sep=;" is blanked, so that the others keep their numbers.
std::string_view without_preamble(std::string_view text) {
  const bool has_one = text.starts_with("sep=") || text.starts_with(R"("sep=)");
  return has_one ? text.substr(std::min(text.find_first_of("\r\n"), text.size())) : text;
}

// Nothing unless the first line names two of the columns, so that the lack of the third can be told.
std::optional<char> delimiter_of(std::string_view text) {
  text = without_preamble(text);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,;"), text.size()));
  text = text.substr(0, text.find_first_of("\r\n"));
  if (text.starts_with('{') || std::ranges::count(text, '"') % 2 != 0) return std::nullopt;
  for (const char delimiter : {',', ';', '\t'}) {
    std::size_t known = 0;
    read_csv(text, delimiter, [&](const CsvRow& row, std::size_t /*line*/) {
      for (const std::string& cell : row)
        known += static_cast<std::size_t>(std::ranges::count(kColumns, boost::to_lower_copy(cell)));
    });
    if (known >= 2) return delimiter;
  }
  return std::nullopt;
}

struct TableRow {
  std::array<std::string, kColumns.size()> cells;
  std::size_t line;
};

std::vector<TableRow> rows_of(std::string_view text, char delimiter) {
  std::vector<TableRow> rows;
  CsvRow header;
  std::array<std::size_t, kColumns.size()> places{};
  read_csv(without_preamble(text), delimiter, [&](const CsvRow& row, std::size_t line) {
    if (header.empty()) {
      header = row;
      for (std::string& column : header) boost::to_lower(column);
      for (std::size_t i = 0; i < kColumns.size(); ++i) {
        if (const auto count = std::ranges::count(header, kColumns.at(i)); count != 1)
          throw InputError{
              fmt::format(R"(it has {} column "{}")", count == 0 ? "no" : "more than one", kColumns.at(i))};
        places.at(i) = static_cast<std::size_t>(std::ranges::find(header, kColumns.at(i)) - header.begin());
      }
      return;
    }
    if (row.size() > header.size() && !row[header.size()].empty()) {
      throw InputError{
          fmt::format("line {}", line),
          fmt::format(R"(it has more cells than the header; put quotes around one that holds "{}")",
                      delimiter)};
    }
    check_benchmark_count(rows.size() + 1);
    TableRow& added = rows.emplace_back(TableRow{.line = line});
    for (std::size_t i = 0; i < kColumns.size(); ++i) {
      if (places.at(i) < row.size()) added.cells.at(i) = row[places.at(i)];
    }
  });
  return rows;
}

// A spreadsheet uses semicolons where the comma is the decimal mark.
char decimal_mark_of(const std::vector<TableRow>& rows, char delimiter) {
  std::map<char, const TableRow*> unclear;  // a row with each mark
  for (const TableRow& row : rows) {
    if (const char mark = decimal_mark_in(row.cells[1])) return mark;
    if (const std::size_t at = row.cells[1].find_first_of(".,"); at != std::string::npos)
      unclear.try_emplace(row.cells[1][at], &row);
  }
  const char usual = delimiter == ';' ? ',' : '.';
  unclear.erase(usual);
  if (unclear.empty()) return usual;
  const auto& [mark, row] = *unclear.begin();
  throw InputError{
      fmt::format("line {}", row->line),
      fmt::format(R"(the "{}" in "{}" may mark decimals or thousands; give it another number of digits)",
                  mark, row->cells[1])};
}

void read_table(std::string_view text, char delimiter, NamedBenchmarks& benchmarks) {
  const std::vector<TableRow> rows = rows_of(text, delimiter);
  const char mark = decimal_mark_of(rows, delimiter);
  for (const TableRow& row : rows) {
    within(fmt::format("line {}", row.line), [&] {
      const auto& [name, written, unit] = row.cells;
      const double value = parse_number(written, mark);
      if (std::isnan(value) && boost::to_lower_copy(written) != "nan")
        throw InputError{fmt::format(R"(the value "{}" is no number)", shortened(written, 40))};
      add_result(benchmarks, name, value, unit);
    });
  }
}

}  // namespace

bool is_plain_result(std::string first_bytes) {
  const std::string text = to_utf8(std::move(first_bytes));
  return is_a_list(text) || delimiter_of(text);
}

Run read_plain_results(std::string bytes) {
  const std::string text = to_utf8(std::move(bytes));
  NamedBenchmarks benchmarks;
  if (const std::optional<char> delimiter = is_a_list(text) ? std::nullopt : delimiter_of(text)) {
    read_table(text, *delimiter, benchmarks);
  } else {
    ListReader reader{benchmarks};
    Json::sax_parse(mend_json(text), &reader, Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
    if (!reader.take().empty()) throw InputError{"its list holds something that is no object"};
  }
  return {.benchmarks = benchmarks.take()};
}

}  // namespace kg::gate
