#include "formats/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "formats/json.hpp"
#include "formats/kernel.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Acceptance, date, commit, driver, toolkit, reason, times_us,
                                                removed, counters_loosened)

namespace {

constexpr int kBaselineFormat = 1;

Entry parse_entry(const Json& json) {
  Entry entry;
  Measured& measured = entry.measured;
  entry.measured_under = field<Environment>(json, "measured_under", {});
  measured.identity = {.program = field<std::string>(json, "program", ""),
                       .full_name = field<std::string>(json, "full_name", ""),
                       .occurrence = field<std::size_t>(json, "occurrence", 0),
                       .mode = field<std::string>(json, "mode", ""),
                       .timer = field<std::string>(json, "timer", ""),
                       .threads = field<double>(json, "threads", 1),
                       .divided_by_threads = field<std::optional<bool>>(json, "divided_by_threads", {})};
  if (measured.identity.threads < 1 || measured.identity.threads > kMostThreads)
    throw InputError{R"("threads" must be a number from 1 to a million)"};
  measured.counters = field<Counters>(json, "counters", {});
  if (json.contains("skipped")) {
    measured.end_with(RunStatus::skipped, field<std::string>(json, "skipped"));
    return entry;
  }
  measured.runs_us = field<std::vector<double>>(json, "runs_us");
  if (measured.runs_us.empty() || !std::ranges::all_of(measured.runs_us, is_time)) {
    throw InputError{R"("runs_us" must list times above zero)"};
  }
  entry.best_us = field<double>(json, "best_us", median(measured.runs_us));
  if (!is_time(entry.best_us)) throw InputError{R"("best_us" must be a time above zero)"};
  measured.error_us = field<double>(json, "error_us", 0);
  if (measured.error_us != 0 && !is_time(measured.error_us)) {
    throw InputError{R"("error_us" must be zero or a time)"};
  }
  entry.cards = field<std::map<std::string, double>>(json, "cards", {});
  for (const auto& [card, ratio] : entry.cards) {
    if (!is_time(ratio)) throw InputError{R"("cards" must hold ratios above zero)"};
  }
  measured.spent_us = field<std::map<std::string, double>>(json, "spent_us", {});
  measured.kernels = field<std::vector<Kernel>>(json, "kernels", {});
  return entry;
}

Json entry_json(const Entry& entry) {
  const Measured& measured = entry.measured;
  Json json =
      measured.status == RunStatus::skipped
          ? Json{{"skipped", measured.message}}
          : Json{{"runs_us", measured.runs_us}, {"best_us", entry.best_us}, {"error_us", measured.error_us}};
  const Identity& identity = measured.identity;
  if (!identity.program.empty()) json["program"] = identity.program;
  if (!identity.full_name.empty()) json["full_name"] = identity.full_name;
  if (identity.occurrence != 0) json["occurrence"] = identity.occurrence;
  if (!identity.mode.empty()) json["mode"] = identity.mode;
  if (!identity.timer.empty()) json["timer"] = identity.timer;
  if (identity.divided_by_threads) {
    json["threads"] = std::llround(identity.threads);
    json["divided_by_threads"] = *identity.divided_by_threads;
  }
  if (!measured.counters.empty()) json["counters"] = measured.counters;
  if (!measured.kernels.empty()) json["kernels"] = measured.kernels;
  if (!measured.spent_us.empty()) json["spent_us"] = measured.spent_us;
  if (!entry.cards.empty()) json["cards"] = entry.cards;
  if (!entry.measured_under.empty()) json["measured_under"] = entry.measured_under;
  return json;
}

}  // namespace

Baseline parse_baseline(std::string bytes, const std::string& file) {
  const Json document = parse_json(std::move(bytes), file);
  return within(file, [&] {
    check_format(document, "baseline", kBaselineFormat);
    Baseline baseline{.environment = field<Environment>(document, "environment", {}),
                      .history = field<std::vector<Acceptance>>(document, "history", {})};
    const Json& benchmarks = member(document, "benchmarks");
    if (!benchmarks.is_object() || benchmarks.empty()) {
      throw InputError{R"("benchmarks" must be an object with at least one entry)"};
    }
    for (const auto& item : benchmarks.items()) {
      baseline.benchmarks[item.key()] =
          within("benchmark " + item.key(), [&] { return parse_entry(item.value()); });
    }
    return baseline;
  });
}

std::string format_baseline(const Baseline& baseline) {
  Json document{{"format", kBaselineFormat},
                {"kind", "baseline"},
                {"environment", baseline.environment},
                {"history", baseline.history}};
  for (Json& acceptance : document["history"]) {
    if (acceptance["counters_loosened"].empty()) acceptance.erase("counters_loosened");
  }
  for (const auto& [name, entry] : baseline.benchmarks) document["benchmarks"][name] = entry_json(entry);
  return format_json(document, 4);
}

}  // namespace kg::gate
