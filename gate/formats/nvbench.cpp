#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <set>

#include "formats/readers.hpp"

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

Counters summaries_of(const Json& state) {
  Counters values;
  for (const Json& summary : member(state, "summaries")) {
    for (const Json& datum : member(summary, "data")) {
      if (member(datum, "name") == "value") {
        values[field<std::string>(summary, "tag")] = number_in(member(datum, "value"));
      }
    }
  }
  return values;
}

Measured read_state(const Json& state) {
  Measured measured;
  if (field<bool>(state, "is_skipped", false)) {
    const auto reason = field<std::string>(state, "skip_reason", "");
    end_with(measured, reason.starts_with("Unexpected error") ? Ending::error : Ending::skipped, reason);
    return measured;
  }
  const Counters values = summaries_of(state);
  // The mean, because only newer files have a median, and a baseline must compare with both.
  for (const std::string stem : {"nv/cold/time/gpu/", "nv/batch/time/gpu/", "nv/cpu_only/time/cpu/"}) {
    if (!values.contains(stem + "mean")) continue;
    const double mean_us = 1e6 * values.at(stem + "mean");
    measured.runs_us = {mean_us};
    measured.mode = stem.substr(3, stem.find('/', 3) - 3);
    if (values.contains(stem + "stdev/relative") && values.contains("nv/cold/sample_size")) {
      measured.error_us =
          mean_us * values.at(stem + "stdev/relative") / std::sqrt(values.at("nv/cold/sample_size"));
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

Run read_nvbench(const Json& document) {
  std::set<int> used_devices;
  for (const Json& benchmark : document.at("benchmarks")) {
    for (const Json& state : member(benchmark, "states")) {
      used_devices.insert(field<int>(state, "device", -1));
    }
  }
  used_devices.erase(-1);

  Run run;
  for (const Json& device : member(document, "devices")) {
    if (!used_devices.contains(field<int>(device, "id"))) continue;
    const Environment environment = environment_of(device);
    if (const auto others = hardware_differences(run.environment, environment); !others.empty()) {
      throw InputError{"it mixes GPUs (" + join(others) + "); run NVBench with --device"};
    }
    run.environment = environment;
  }

  MeasurementsBuilder builder;
  for (const Json& benchmark : document.at("benchmarks")) {
    const auto name = field<std::string>(benchmark, "name");
    within("benchmark " + name, [&] {
      for (const Json& state : member(benchmark, "states")) {
        const std::string axes = state_name(state, used_devices.size() > 1);
        builder.add(axes.empty() ? name : join({name, axes}, "/"), read_state(state));
      }
    });
  }
  run.benchmarks = builder.take();
  return run;
}

}  // namespace kg::gate
