#include "bench/measure.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>

#include "bench/context.hpp"
#include "bench/stopping.hpp"
#include "bench/timed_workload.hpp"
#include "bench/turns.hpp"
#include "bench/verified.hpp"
#include "kernelgate/cuda/device.hpp"
#include "model/run.hpp"
#include "model/statistics.hpp"
#include "model/trace_log.hpp"

namespace kg::detail {
namespace {

double seconds_now() {
  return std::chrono::duration<double>{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

void add_clocks(std::map<std::string, double>& counters) {
  const machine::Clocks clocks = current_card().clocks();
  if (clocks.sm_mhz) counters["sm_clock_mhz"] = *clocks.sm_mhz;
  if (clocks.memory_mhz) counters["memory_clock_mhz"] = *clocks.memory_mhz;
  if (clocks.throttle_reasons) counters["throttle_reasons"] = static_cast<double>(*clocks.throttle_reasons);
}

std::vector<KernelLaunch> find_launches(const Workload& workload) {
  if (workload.waits_on_host && !workload.sample_launch) return {};
  try {
    return launches_of(workload.sample_launch ? workload.sample_launch : workload.launch);
  } catch (const CudaError& error) {
    if (error.code() == cudaErrorStreamCaptureUnjoined) {
      throw std::runtime_error(
          "the launch leaves work on a side stream that it never joins, so that work is not timed");
    }
    // Work that cannot be captured can still be timed. It only goes without a table of causes.
    if (is_sticky(error.code())) throw;
    return {};
  }
}

void reject_impossible_rate(const Measurement& measurement) {
  // Hot data may stay in cache. Otherwise, one L2's worth of writes may not have reached memory yet.
  const double peak = peak_bytes_per_second();
  if (measurement.mode != Mode::cold || peak == 0) return;
  const double moved = static_cast<double>(measurement.work.bytes) - device_attribute(cudaDevAttrL2CacheSize);
  const double rate = moved / gate::median(measurement.seconds);
  if (rate > peak) {
    throw std::runtime_error(
        fmt::format("{:.0f} GB/s is beyond the card's peak of {:.0f} GB/s: work was skipped or escaped the "
                    "timed stream, or "
                    "work() counts bytes that do not come from memory",
                    rate / 1e9, peak / 1e9));
  }
}

void require_right(const Check& check) {
  if (!check.ok())
    throw std::runtime_error(fmt::format("the timed code is wrong (seed {}). {}", seed(), check.describe()));
}

Mode choose_mode(const Workload& workload, std::optional<Mode> asked) {
  const Mode mode = asked.value_or(workload.waits_on_host ? Mode::wall : Mode::cold);
  if (mode != Mode::wall && (workload.waits_on_host || workload.own_seconds)) {
    throw std::invalid_argument(
        "a workload that waits on the host or times itself can be timed in wall mode only");
  }
  return mode;
}

}  // namespace

Measurement measure(const std::string& name, const WorkloadFactory& factory, std::optional<Mode> mode) {
  const double start = seconds_now();
  Measurement result;
  factory.with_workload([&](const Workload& workload) {
    result.mode = choose_mode(workload, mode);
    TimedWorkload timed{workload, result.mode};
    if (std::getenv(gate::kSingleLaunchesVariable) != nullptr) {
      timed.launch_singly(name);
      throw Unsupported{"it was launched for a trace or a profile, and not timed"};
    }
    const auto sample = [&] { return timed.sample(); };
    std::string checksum;
    const auto launch_for_check = [&] { checksum = timed.launch_for_check(verified_checksums(name)); };
    const Sampled sampled = takes_turns() ? take_turns(name, sample, seconds_now, launch_for_check)
                                          : sample_repetitions(sample, seconds_now);
    result.seconds = sampled.repetitions;
    result.counters[gate::kTailCounter] = gate::mean_over_median(sampled.samples);
    add_clocks(result.counters);
    result.counters["measuring_seconds"] = seconds_now() - start;

    if (!takes_turns()) launch_for_check();
    // Before the checks that launch it on other inputs.
    if (workload.work) result.work = workload.work();
    if (workload.solve) result.solve = workload.solve();
    if (const std::optional<Check> check = timed.finish_check()) {
      require_right(*check);
      note_as_verified(name, checksum);
    }
    result.launches = find_launches(workload);
    KG_CUDA(cudaDeviceSynchronize());
  });
  reject_impossible_rate(result);
  return result;
}

}  // namespace kg::detail
