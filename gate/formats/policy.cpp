#include "formats/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "formats/json.hpp"
#include "model/environment.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

constexpr int kPolicyFormat = 1;

// A number and the word after it.
std::pair<double, std::string> split_unit(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (end == text.c_str() || !std::isfinite(value) || value < 0) {
    throw InputError{fmt::format(R"("{}" is no number from zero up)", text)};
  }
  std::string unit = end;
  std::erase(unit, ' ');
  return {value, unit};
}

double parse_microseconds(const std::string& text) {
  const auto [value, unit] = split_unit(text);
  const std::map<std::string, double> scales{{"ns", 1e-3}, {"us", 1}, {"µs", 1}, {"ms", 1e3}};
  if (!scales.contains(unit)) {
    throw InputError{fmt::format(R"("{}" needs a unit, as in "0.5us": ns, us or ms)", text)};
  }
  return value * scales.at(unit);
}

// One object of the policy. Every error that it throws carries the line.
class Section {
 public:
  Section(const Json& json, std::string path, const std::string& file, const Lines& lines,
          const std::vector<std::string>& keys)
      : json_(json), path_(std::move(path)), file_(file), lines_(lines) {
    for (const auto& item : json.items()) {
      if (std::ranges::find(keys, item.key()) == keys.end()) {
        throw InputError{place(item.key()),
                         fmt::format(R"(unknown key "{}"; here it may be {})", item.key(), join(keys))};
      }
    }
  }

  [[nodiscard]] std::string place(const std::string& key = "") const {
    auto found = lines_.find(path_ + '/' + key);
    if (found == lines_.end()) found = lines_.find(path_);
    return fmt::format("{}:{}", file_, found == lines_.end() ? 1 : found->second);
  }

  template <class T>
  [[nodiscard]] T get(const char* key) const {
    return within(place(key), [&] { return field<T>(json_, key); });
  }

  [[nodiscard]] std::string words(const char* key) const {
    auto text = get<std::string>(key);
    check(text.find_first_not_of(" \t\n") != std::string::npos, key, "may not be empty");
    return text;
  }

  // `parse` gets the value as text, whether it was written as a number or a string.
  [[nodiscard]] std::optional<double> quantity(const char* key, double (*parse)(const std::string&)) const {
    if (!has(key)) return std::nullopt;
    const Json& value = json_.at(key);
    return within(place(key) + ": \"" + key + '"',
                  [&] { return parse(value.is_string() ? value.get<std::string>() : value.dump()); });
  }

  [[nodiscard]] bool has(const char* key) const { return json_.contains(key); }

  void check(bool holds, const char* key, const std::string& demand) const {
    if (!holds) throw InputError{place(key), fmt::format(R"("{}" {})", key, demand)};
  }

  [[nodiscard]] std::vector<Section> list(const char* key, const std::vector<std::string>& keys) const {
    const Json& items = member(json_, key);
    check(!has(key) || (items.is_array() && std::ranges::all_of(items, &Json::is_object)), key,
          "must be a list of objects");
    std::vector<Section> sections;
    for (const Json& item : items) {
      sections.emplace_back(item, fmt::format("/{}/{}", key, sections.size()), file_, lines_, keys);
    }
    return sections;
  }

 private:
  const Json& json_;
  std::string path_;
  const std::string& file_;
  const Lines& lines_;
};

std::vector<std::string> read_gpus(const Section& section) {
  auto gpus = section.get<std::vector<std::string>>("gpus");
  for (const std::string& gpu : gpus) {
    section.check(
        !gpu.empty() && gpu.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-*") == std::string::npos,
        "gpus", fmt::format(R"(holds "{}"; name a GPU as its folder under baselines/, such as "h100")", gpu));
  }
  return gpus;
}

Scope read_scope(const Section& section) {
  return {.match = section.words("match"),
          .gpus = section.has("gpus") ? read_gpus(section) : Scope{}.gpus,
          .place = section.place("match")};
}

Override read_override(const Section& section, Scope scope) {
  Override item{.scope = std::move(scope),
                .tolerance = section.quantity("tolerance", parse_fraction),
                .paired_tolerance = section.quantity("paired_tolerance", parse_fraction),
                .must_see = section.quantity("must_see", parse_fraction),
                .floor_us = section.quantity("floor", parse_microseconds),
                .drift_limit = section.quantity("drift_limit", parse_fraction)};
  if (section.has("gate")) {
    const auto gate = section.get<std::string>("gate");
    section.check(gate == "time" || gate == "ratio" || gate == "budgets", "gate",
                  R"(must be "time", "ratio" or "budgets")");
    item.gate_time = gate == "time";
    item.gate_pairs = gate != "budgets";
  }
  if (section.has("may_skip")) item.may_skip = section.get<bool>("may_skip");
  if (section.has("skip_message")) {
    item.skip_message = section.words("skip_message");
    section.check(item.skip_message.find_first_not_of("* ") != std::string::npos, "skip_message",
                  "would make every error a skip; give the whole message, with * for what varies");
  }
  return item;
}

double parse_ratio(const std::string& text) {
  const auto [value, unit] = split_unit(text);
  if (value == 0 || (!unit.empty() && unit != "%" && unit != "x")) {
    throw InputError{R"(write a ratio above zero, such as 1.9 or "85%")"};
  }
  return unit == "%" ? value / 100 : value;
}

RatioRule read_rule(const Section& section) {
  section.check(section.has("at_least"), "at_least", "is missing");
  RatioRule rule{.name = section.words("name"),
                 .benchmark = section.words("benchmark"),
                 .against = section.words("against"),
                 .at_least = section.quantity("at_least", parse_ratio).value_or(0),
                 .by = section.has("by") ? section.words("by") : "time",
                 .gpus = read_gpus(section),
                 .place = section.place()};
  section.check(rule.by == "time" || rule.by == "bytes_per_second" || rule.by == "operations_per_second" ||
                    rule.by == "items_per_second",
                "by", "must be time, bytes_per_second, operations_per_second or items_per_second");
  section.check(rule.benchmark != rule.against, "against", "names the benchmark itself");
  return rule;
}

double parse_amount(const std::string& text) {
  const bool is_negative = text.starts_with('-');
  const auto [value, unit] = split_unit(text.substr(is_negative ? 1 : 0));
  const std::map<std::string, double> scales{{"", 1},     {"B", 1},        {"kB", 1e3},     {"MB", 1e6},
                                             {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
  if (!scales.contains(unit)) {
    throw InputError{fmt::format(
        R"("{}" is unclear; write a number, with B, kB, MB, GB, KiB, MiB or GiB for bytes)", text)};
  }
  return (is_negative ? -value : value) * scales.at(unit);
}

// One for each demand that the item makes.
void read_budgets(const Section& section, std::vector<CounterBudget>& budgets) {
  const Scope scope = read_scope(section);
  const std::string counter = section.words("counter");
  section.check(section.has("at_most") || section.has("at_least") || section.has("better"), "counter",
                R"(needs "at_most", "at_least", or "better" for no worse than the reference)");
  section.check(!section.has("tolerance") || section.has("better"), "tolerance",
                R"(goes with "better"; a limit holds as it is written)");
  const std::optional<double> most = section.quantity("at_most", parse_amount);
  const std::optional<double> least = section.quantity("at_least", parse_amount);
  section.check(!most || !least || *least <= *most, "at_least", R"(is above "at_most")");
  if (most) budgets.push_back({scope, counter, true, most});
  if (least) budgets.push_back({scope, counter, false, least});
  if (!section.has("better")) return;
  const auto better = section.get<std::string>("better");
  section.check(better == "lower" || better == "higher", "better", R"(must be "lower" or "higher")");
  budgets.push_back(
      {scope, counter, better == "lower", std::nullopt, section.quantity("tolerance", parse_fraction)});
}

}  // namespace

double parse_fraction(const std::string& text) {
  const auto [value, unit] = split_unit(text);
  if (unit == "%") return value / 100;
  if (!unit.empty() || value >= 1) {
    throw InputError{
        fmt::format(R"("{}" is unclear; write a percentage such as "5%", or a fraction below 1)", text)};
  }
  return value;
}

std::string format_proposals(const Calibration& calibration) {
  std::vector<std::string> lines;
  for (const Noise& noise : calibration.benchmarks) {
    if (!noise.needs_wider_tolerance) continue;
    Json item{{"match", noise.name}, {"tolerance", format_percent(noise.tolerance)}};
    if (!noise.gpu.empty()) item["gpus"] = {noise.gpu};
    lines.push_back("  " + format_json(item, 0));
    lines.back().pop_back();
  }
  return lines.empty() ? "" : join(lines, ",\n") + '\n';
}

Policy parse_policy(std::string bytes, const std::string& file) {
  Lines lines;
  const Json document = parse_json(std::move(bytes), file, &lines);
  within(file, [&] {
    check_format({{"kind", "policy"}, {"format", field<Json>(document, "format", 1)}}, "policy",
                 kPolicyFormat);
  });
  const Section top{document,
                    "",
                    file,
                    lines,
                    {"format", "tolerance", "paired_tolerance", "must_see", "floor", "drift_limit",
                     "benchmarks", "rules", "budgets", "coverage", "waivers", "reasons"}};

  Policy policy{.overrides = {read_override(top, {.place = top.place()})}};
  for (const Section& section :
       top.list("benchmarks", {"match", "gpus", "tolerance", "paired_tolerance", "must_see", "floor",
                               "drift_limit", "gate", "may_skip", "skip_message"})) {
    policy.overrides.push_back(read_override(section, read_scope(section)));
  }
  for (const Section& section :
       top.list("rules", {"name", "benchmark", "against", "at_least", "by", "gpus"})) {
    const RatioRule rule = read_rule(section);
    section.check(std::ranges::find(policy.rules, rule.name, &RatioRule::name) == policy.rules.end(), "name",
                  "is that of an earlier rule");
    policy.rules.push_back(rule);
  }
  for (const Section& section :
       top.list("budgets", {"match", "gpus", "counter", "at_most", "at_least", "better", "tolerance"}))
    read_budgets(section, policy.budgets);
  for (const Section& section : top.list("coverage", {"match", "gpus", "must_be"})) {
    section.check(section.has("must_be"), "must_be", "is missing");
    auto words = section.get<std::set<std::string>>("must_be");
    policy.coverage.push_back({read_scope(section), {words.erase("tested") != 0, words.erase("timed") != 0}});
    section.check(words.empty(), "must_be", R"(may hold only "tested" and "timed")");
  }
  for (const Section& section : top.list("waivers", {"match", "gpus", "reason", "expires"})) {
    policy.waivers.push_back({read_scope(section), section.words("reason"), section.words("expires")});
    section.check(is_date(policy.waivers.back().expires), "expires", "must be a date, written YYYY-MM-DD");
  }
  for (const Section& section : top.list("reasons", {"match", "gpus", "reason"})) {
    policy.reasons.push_back({read_scope(section), section.words("reason")});
  }
  return policy;
}

}  // namespace kg::gate
