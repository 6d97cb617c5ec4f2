#include <fmt/core.h>

#include <array>
#include <cmath>

#include "formats/readers.hpp"
#include "judge/statistics.hpp"

namespace kg::gate {
namespace {

constexpr std::array kCounters{"bytes_per_second",
                               "items_per_second",
                               "operations_per_second",
                               "peak_bandwidth_share",
                               "solver_iterations",
                               "seconds_per_iteration",
                               "residual",
                               "sm_clock_mhz",
                               "memory_clock_mhz",
                               "throttle_reasons",
                               "measuring_seconds"};

double microseconds_per(const std::string& unit) {
  if (unit == "ns") return 1e-3;
  if (unit == "us") return 1;
  if (unit == "ms") return 1e3;
  if (unit == "s") return 1e6;
  throw InputError{fmt::format(R"("time_unit" is "{}", not ns, us, ms or s)", unit)};
}

struct RowName {
  std::string full_name;
  std::string aggregate;  // "" for a repetition
};

RowName name_of(const Json& row) {
  const auto name = field<std::string>(row, "name");
  const auto type = field<std::string>(row, "run_type", "");
  if (type == "iteration") return {name, ""};
  // Old files say what a row is only by the end of its name.
  const auto declared = field<std::string>(row, "aggregate_name", "");
  for (const std::string& aggregate :
       std::array<std::string, 7>{declared, "mean", "median", "stddev", "cv", "BigO", "RMS"}) {
    if (!aggregate.empty() && name.ends_with('_' + aggregate)) {
      return {name.substr(0, name.size() - aggregate.size() - 1), aggregate};
    }
  }
  if (type != "aggregate") return {name, ""};
  return {field<std::string>(row, "run_name", name), declared.empty() ? "other" : declared};
}

void read_label(const std::string& text, Measured& measured) {
  if (!text.starts_with('{') || text.find(R"("kernelgate")") == std::string::npos) return;
  within("its label", [&] {
    const Json label = parse_json(text, "the text");
    if (field<int>(label, "kernelgate", 1) > 1) {
      throw InputError{"a newer KernelGate wrote it; upgrade kernelgate"};
    }
    measured.mode = field<std::string>(label, "mode", "");
    measured.source = field<std::string>(label, "source", "");
    measured.kernels = field<std::vector<Kernel>>(label, "kernels", {});
  });
}

}  // namespace

GoogleBenchmarkRows::Group& GoogleBenchmarkRows::group_for(const Json& row, const std::string& full_name) {
  // Two benchmarks may share a name. Their indices tell them apart.
  const std::string key = fmt::format("{} {} {}", field<int>(row, "family_index", 0),
                                      field<int>(row, "per_family_instance_index", 0), full_name);
  const auto [entry, is_new] = index_.try_emplace(key, groups_.size());
  if (is_new) {
    Measured& measured = groups_.emplace_back().measured;
    measured.full_name = full_name;
    read_label(field<std::string>(row, "label", ""), measured);
  }
  return groups_[entry->second];
}

void GoogleBenchmarkRows::add(const Json& row) {
  const auto [full_name, aggregate] = name_of(row);
  // A family's fit and a statistic of the user's own are no times.
  if (!aggregate.empty() && aggregate != "mean" && aggregate != "median" && aggregate != "stddev") return;
  Group& group = group_for(row, full_name);
  if (field<bool>(row, "error_occurred", false)) {
    const auto message = field<std::string>(row, "error_message", "no message");
    const bool declared = message.starts_with(kDeclaredSkipPrefix);
    end_with(group.measured, declared ? Ending::skipped : Ending::error,
             message.substr(declared ? kDeclaredSkipPrefix.size() : 0));
  } else if (field<bool>(row, "skipped", false)) {
    end_with(group.measured, Ending::skipped, field<std::string>(row, "skip_message", ""));
  } else {
    add_time(group, row, aggregate);
  }
}

void GoogleBenchmarkRows::add_time(Group& group, const Json& row, const std::string& aggregate) {
  const double time = field<std::optional<double>>(row, "real_time").value_or(std::nan("")) *
                      microseconds_per(field<std::string>(row, "time_unit", "ns"));
  if (aggregate == "stddev") {
    group.deviation_us = time;
    group.repetitions = field<double>(row, "repetitions", 1);
    return;
  }
  if (!is_time(time)) {
    end_with(group.measured, Ending::error,
             fmt::format("it reported a time of {} µs, so it measured nothing", time));
    return;
  }
  if (aggregate.empty()) group.repetitions_us.push_back(time);
  if (aggregate == "median") group.median_us = time;
  if (aggregate == "mean") group.mean_us = time;
  if (!aggregate.empty() && !group.repetitions_us.empty()) return;
  for (const char* counter : kCounters) {
    if (const Json& value = member(row, counter); value.is_number()) {
      group.counters[counter].push_back(value.get<double>());
    }
  }
}

Measurements GoogleBenchmarkRows::finish() {
  MeasurementsBuilder builder;
  for (Group& group : groups_) {
    Measured& measured = group.measured;
    if (!group.repetitions_us.empty()) {
      measured.runs_us = {median(group.repetitions_us)};
      measured.error_us = error_of_median(group.repetitions_us);
    } else if (const auto center = group.median_us ? group.median_us : group.mean_us) {
      measured.runs_us = {*center};
      measured.error_us = group.deviation_us / std::sqrt(group.repetitions);
    }
    for (const auto& [counter, values] : group.counters) measured.counters[counter] = median(values);
    const std::string name = without_run_settings(measured.full_name);
    builder.add(name, std::move(measured));
  }
  return builder.take();
}

Environment google_benchmark_environment(const Json& context) {
  Environment environment;
  if (!context.is_object()) return environment;
  for (const auto& [key, value] : context.items()) {
    if (is_environment_key(key) && (value.is_string() || value.is_number())) {
      environment[key] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  return environment;
}

}  // namespace kg::gate
