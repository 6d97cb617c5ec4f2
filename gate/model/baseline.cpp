#include "model/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/readers.hpp"
#include "judge/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Acceptance, date, commit, driver, toolkit, reason, times_us,
                                                removed)

namespace {

Entry parse_entry(const Json& json) {
  Entry entry;
  Measured& measured = entry.measured;
  entry.measured_under = field<Environment>(json, "measured_under", {});
  if (json.contains("skipped")) {
    end_with(measured, Ending::skipped, field<std::string>(json, "skipped"));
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
  measured.mode = field<std::string>(json, "mode", "");
  measured.counters = field<Counters>(json, "counters", {});
  measured.kernels = field<std::vector<Kernel>>(json, "kernels", {});
  return entry;
}

Json entry_json(const Entry& entry) {
  const Measured& measured = entry.measured;
  Json json =
      measured.ending == Ending::skipped
          ? Json{{"skipped", measured.message}}
          : Json{{"runs_us", measured.runs_us}, {"best_us", entry.best_us}, {"error_us", measured.error_us}};
  if (!measured.mode.empty()) json["mode"] = measured.mode;
  if (!measured.counters.empty()) json["counters"] = measured.counters;
  if (!measured.kernels.empty()) json["kernels"] = measured.kernels;
  if (!entry.measured_under.empty()) json["measured_under"] = entry.measured_under;
  return json;
}

}  // namespace

Environment Baseline::environment_of(const Entry& entry) const {
  Environment merged = entry.measured_under;
  merged.insert(environment.begin(), environment.end());
  return merged;
}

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

std::optional<Baseline> read_baseline(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::status(path, unknown).type() == std::filesystem::file_type::not_found) {
    return std::nullopt;
  }
  return parse_baseline(read_file(path), path.string());
}

std::string format_baseline(const Baseline& baseline) {
  Json document{{"format", kBaselineFormat},
                {"kind", "baseline"},
                {"environment", baseline.environment},
                {"history", baseline.history}};
  for (const auto& [name, entry] : baseline.benchmarks) document["benchmarks"][name] = entry_json(entry);
  return format_json(document, 4);
}

Entry make_entry(const Measured& measured) {
  Entry entry{.measured = {.ending = measured.ending, .message = measured.message}};
  if (measured.ending != Ending::timed) return entry;
  Measured& kept = entry.measured;
  kept.runs_us = measured.runs_us;
  std::ranges::sort(kept.runs_us);
  std::ranges::transform(kept.runs_us, kept.runs_us.begin(), round_for_storage);
  kept.error_us = round_for_storage(measured.error_us);
  kept.mode = measured.mode;
  kept.kernels = measured.kernels;
  for (const char* counter : {"sm_clock_mhz", "memory_clock_mhz", "throttle_reasons", "solver_iterations"}) {
    if (measured.counters.contains(counter)) {
      kept.counters[counter] = round_for_storage(measured.counters.at(counter));
    }
  }
  entry.best_us = round_for_storage(median(kept.runs_us));
  return entry;
}

Environment common_environment(const std::vector<Run>& runs) {
  Environment common;
  for (const Run& run : runs) {
    for (const auto& differences :
         {hardware_differences(common, run.environment), software_differences(common, run.environment)}) {
      if (!differences.empty()) {
        throw InputError{run.file, "it was not measured like the files before it: " + join(differences)};
      }
    }
    common.insert(run.environment.begin(), run.environment.end());
  }
  return common;
}

Acceptance make_acceptance(const Environment& environment, const std::string& date,
                           const std::string& reason) {
  return {.date = date,
          .commit = value_of(environment, "commit"),
          .driver = value_of(environment, "driver_version"),
          .toolkit = value_of(environment, "toolkit_version"),
          .reason = reason};
}

Baseline record(const std::vector<Run>& runs, const std::optional<Baseline>& previous,
                const std::string& date, const std::string& reason) {
  Baseline baseline{.environment = common_environment(runs)};
  Acceptance acceptance = make_acceptance(baseline.environment, date, reason);
  for (const auto& [name, measured] : combine(runs)) {
    const Entry& entry = baseline.benchmarks[name] = make_entry(measured);
    if (measured.ending == Ending::timed) acceptance.times_us[name] = entry.best_us;
  }
  if (previous) {
    baseline.history = previous->history;
    for (const auto& [name, entry] : previous->benchmarks) {
      if (entry.measured.ending == Ending::timed && !acceptance.times_us.contains(name)) {
        acceptance.removed.push_back(name);
      }
    }
  }
  if (baseline.history.empty() || baseline.history.back() != acceptance) {
    baseline.history.push_back(acceptance);
  }
  return baseline;
}

}  // namespace kg::gate
