#include "model/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/readers.hpp"
#include "judge/statistics.hpp"

namespace kg::gate {
namespace {

bool is_run_setting(std::string_view part) {
  constexpr std::array<std::string_view, 4> kWithValue{
      "iterations:", "repeats:", "min_time:", "min_warmup_time:"};
  return part == "manual_time" || part == "real_time" || part == "process_time" ||
         std::ranges::any_of(kWithValue, [&](std::string_view setting) { return part.starts_with(setting); });
}

// Every row has these. Storing them would only slow the reading of a large file.
bool is_unused_column(const Json& key) {
  constexpr std::array<std::string_view, 5> kUnused{"cpu_time", "iterations", "threads", "repetition_index",
                                                    "aggregate_unit"};
  return std::ranges::find(kUnused, key.get_ref<const std::string&>()) != kUnused.end();
}

}  // namespace

bool is_time(double microseconds) {
  return microseconds >= 1e-9 && microseconds <= 1e15;
}

void end_with(Measured& measured, Ending ending, const std::string& message) {
  if (ending <= measured.ending) return;
  measured.ending = ending;
  measured.message = message;
}

void MeasurementsBuilder::add(const std::string& name, Measured measured) {
  if (measured.ending == Ending::timed && (measured.runs_us.empty() || !is_time(measured.runs_us.front()))) {
    end_with(measured, Ending::error, "it reported no time above zero");
  }
  if (measured.ending != Ending::timed) measured.runs_us.clear();
  if (!is_time(measured.error_us)) measured.error_us = 0;
  std::string unique = name;
  while (measurements_.contains(unique)) unique = fmt::format("{} #{}", name, ++repeats_[name] + 1);
  measurements_[unique] = std::move(measured);
}

std::string without_run_settings(std::string_view full_name) {
  // Settings follow the arguments, and only the thread count follows them.
  std::string threads;
  for (std::size_t slash = full_name.rfind('/'); slash != std::string_view::npos;
       slash = full_name.rfind('/')) {
    const std::string_view part = full_name.substr(slash + 1);
    if (threads.empty() && part.starts_with("threads:")) {
      threads = full_name.substr(slash);
    } else if (!is_run_setting(part)) {
      break;
    }
    full_name = full_name.substr(0, slash);
  }
  return std::string{full_name} + threads;
}

Run parse_run(std::string bytes, const std::string& file) {
  GoogleBenchmarkRows rows;
  std::size_t row_number = 0;
  bool in_benchmarks = false;
  const Json document =
      parse_json(std::move(bytes), file, [&](int depth, Json::parse_event_t event, Json& value) {
        if (depth == 1 && event == Json::parse_event_t::key) in_benchmarks = value == "benchmarks";
        if (in_benchmarks && depth == 3 && event == Json::parse_event_t::key) return !is_unused_column(value);
        if (!in_benchmarks || depth != 2) return true;
        if (event == Json::parse_event_t::key) {
          throw InputError{R"("benchmarks" is no list; is this a baseline, given as a result?)"};
        }
        if (event == Json::parse_event_t::value || event == Json::parse_event_t::array_start) {
          throw InputError{R"("benchmarks" holds something that is no benchmark)"};
        }
        if (event != Json::parse_event_t::object_end || value.contains("states")) return true;
        within("benchmark row " + std::to_string(++row_number), [&] { rows.add(value); });
        return false;
      });

  Run run = within(file, [&] {
    const Json& nvbench_benchmarks = member(document, "benchmarks");
    if (!nvbench_benchmarks.is_array()) {
      throw InputError{R"(no "benchmarks" list, so not Google Benchmark's JSON or NVBench's)"};
    }
    if (nvbench_benchmarks.empty()) {
      return Run{.environment = google_benchmark_environment(member(document, "context")),
                 .benchmarks = rows.finish()};
    }
    if (row_number != 0) throw InputError{R"(some benchmarks have NVBench's "states" and some do not)"};
    return read_nvbench(document);
  });
  if (run.benchmarks.empty()) throw InputError{file, "it holds no benchmark; did a filter match nothing?"};
  run.file = file;
  return run;
}

Run read_run(const std::filesystem::path& path) {
  return parse_run(read_file(path), path.string());
}

Measurements combine(const std::vector<Run>& runs) {
  std::map<std::string, std::vector<const Measured*>> by_name;
  for (const Run& run : runs) {
    for (const auto& [name, measured] : run.benchmarks) by_name[name].push_back(&measured);
  }
  Measurements combined;
  for (const auto& [name, parts] : by_name) {
    Measured all = *parts.front();
    all.runs_us.clear();
    std::vector<double> errors;
    std::map<std::string, std::vector<double>> counters;
    for (const Measured* part : parts) {
      end_with(all, part->ending, part->message);
      if (part->mode != all.mode) end_with(all, Ending::error, "the runs were timed in different modes");
      all.runs_us.insert(all.runs_us.end(), part->runs_us.begin(), part->runs_us.end());
      errors.push_back(part->error_us);
      for (const auto& [counter, value] : part->counters) counters[counter].push_back(value);
    }
    all.error_us = median(errors);
    for (auto& [counter, values] : counters) {
      // Bit masks have no midpoint, so take the upper of two middle values.
      std::ranges::sort(values);
      all.counters[counter] = values[values.size() / 2];
    }
    combined.emplace_hint(combined.end(), name, std::move(all));
  }
  return combined;
}

}  // namespace kg::gate
