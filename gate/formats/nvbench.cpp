#include "formats/nvbench.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <set>
#include "formats/named_benchmarks.hpp"

namespace kg::gate {
namespace {

// NVBench writes numbers as strings. NaN if the text is none.
double number_in(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (!value.is_string()) return std::nan("");
  const auto& text = value.get_ref<const std::string&>();
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return text.empty() || *end != '\0' ? std::nan("") : number;
}

Measured read_state(const Json& state) {
  Measured measured;
  if (field<bool>(state, "is_skipped", false)) {
    const auto reason = field<std::string>(state, "skip_reason", "");
    measured.end_with(reason.starts_with("Unexpected error") ? RunStatus::error : RunStatus::skipped, reason);
    return measured;
  }
  const auto values = field<Counters>(state, "values");
  if (values.contains("nv/cold/sample_size") && values.at("nv/cold/sample_size") == 0) {
    measured.end_with(RunStatus::unmeasured,
                      "NVBench discarded every sample, as it does while the card is throttled");
    return measured;
  }
  // The mean, because only newer files have a median, and a baseline must compare with both.
  for (const std::string mode : {"cold", "batch", "cpu_only"}) {
    const std::string stem = fmt::format("nv/{}/time/{}/", mode, mode == "cpu_only" ? "cpu" : "gpu");
    const std::string samples = fmt::format("nv/{}/sample_size", mode);
    if (!values.contains(stem + "mean")) continue;
    const double mean_us = 1e6 * values.at(stem + "mean");
    measured.runs_us = {mean_us};
    measured.identity.mode = mode;
    if (values.contains(stem + "stdev/relative") && values.contains(samples)) {
      measured.error_us = mean_us * values.at(stem + "stdev/relative") / std::sqrt(values.at(samples));
    }
    break;
  }
  const auto keep = [&](const char* tag, const char* counter, double scale) {
    if (values.contains(tag) && std::isfinite(values.at(tag))) {
      measured.counters[counter] = values.at(tag) * scale;
    }
  };
  keep("nv/cold/sm_clock_rate/mean", "sm_clock_mhz", 1e-6);
  keep("nv/cold/bw/global/bytes_per_second", "bytes_per_second", 1);
  keep("nv/cold/bw/global/utilization", "peak_bandwidth_share", 1);
  keep("nv/cold/bw/item_rate", "items_per_second", 1);
  return measured;
}

// A device's index says nothing about the work, unless the file covers several.
std::string state_name(const Json& state, bool keep_device) {
  auto name = field<std::string>(state, "name");
  if (keep_device || !name.starts_with("Device=")) return name;
  const std::size_t space = name.find(' ');
  return space == std::string::npos ? "" : name.substr(space + 1);
}

std::vector<Axis> axes_of(const Json& state, const Json& benchmark) {
  std::vector<Axis> axes;
  for (const Json& value : member(state, "axis_values")) {
    Axis axis{.name = field<std::string>(value, "name"), .is_text = member(value, "type") == "string"};
    if (member(value, "type") == "float64") axis.real = number_in(member(value, "value"));
    for (const Json& declared : member(benchmark, "axes")) {
      if (member(declared, "name") == axis.name) axis.has_one_value = member(declared, "values").size() == 1;
    }
    axes.push_back(std::move(axis));
  }
  return axes;
}

Environment environment_of(const Json& device) {
  Environment environment{{"gpu_name", field<std::string>(device, "name")}};
  const auto keep = [&](const char* from, const char* key, double unit) {
    const double value = number_in(member(device, from));
    if (std::isfinite(value)) environment[key] = fmt::format("{:.0f}", std::floor(value / unit));
  };
  keep("number_of_sms", "gpu_sm_count", 1);
  keep("global_memory_size", "gpu_memory_mib", 1 << 20U);
  return environment;
}

}  // namespace

Json condense_nvbench_state(const Json& state) {
  Json condensed{{"values", Json::object()}};
  for (const char* key : {"name", "device", "is_skipped", "skip_reason", "axis_values"}) {
    if (state.contains(key)) condensed[key] = state.at(key);
  }
  for (const Json& summary : member(state, "summaries")) {
    for (const Json& datum : member(summary, "data")) {
      if (member(datum, "name") != "value") continue;
      const auto tag = field<std::string>(summary, "tag");
      const bool is_used = tag.ends_with("/mean") || tag.ends_with("/stdev/relative") ||
                           tag.ends_with("/sample_size") || tag.starts_with("nv/cold/bw/");
      if (is_used) condensed["values"][tag] = number_in(member(datum, "value"));
    }
  }
  return condensed;
}

Run read_nvbench(const Json& document, std::optional<int> only_device) {
  const auto is_wanted = [&](const Json& state) {
    const int device = field<int>(state, "device", -1);
    return !only_device || device == -1 || device == *only_device;
  };
  std::set<int> devices;
  for (const Json& benchmark : document.at("benchmarks")) {
    if (member(benchmark, "states").is_object()) {
      throw InputError{
          "an NVBench from before 2022 wrote it, and that layout is too old to read; upgrade NVBench"};
    }
    for (const Json& state : member(benchmark, "states")) {
      if (is_wanted(state)) devices.insert(field<int>(state, "device", -1));
    }
  }
  devices.erase(-1);
  if (only_device && devices.empty())
    throw InputError{fmt::format("nothing in it ran on device {}", *only_device)};

  Run run{.covers_several_devices = devices.size() > 1};
  for (const Json& device : member(document, "devices")) {
    if (!devices.contains(field<int>(device, "id"))) continue;
    const Environment environment = environment_of(device);
    if (const auto others = hardware_differences(run.environment, environment); !others.empty()) {
      throw InputError{"it mixes GPUs (" + join(others) + "); pick one by its number with --device"};
    }
    run.environment = environment;
  }

  const auto arguments = field<std::vector<std::string>>(member(document, "meta"), "argv", {});
  NamedBenchmarks benchmarks;
  for (const Json& benchmark : document.at("benchmarks")) {
    const auto name = field<std::string>(benchmark, "name");
    within("benchmark " + name, [&] {
      for (const Json& state : member(benchmark, "states")) {
        if (!is_wanted(state)) continue;
        const std::string axes = state_name(state, run.covers_several_devices);
        const std::string full_name = axes.empty() ? name : join({name, axes}, "/");
        Measured measured = read_state(state);
        measured.identity.full_name = full_name;
        measured.axes = axes_of(state, benchmark);
        if (!arguments.empty())
          measured.identity.program = std::filesystem::path{arguments.front()}.filename();
        benchmarks.add(full_name, std::move(measured));
      }
    });
  }
  run.benchmarks = benchmarks.take();
  return run;
}

}  // namespace kg::gate
