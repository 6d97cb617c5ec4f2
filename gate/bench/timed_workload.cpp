#include "bench/timed_workload.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include "check/precision.hpp"
#include "machine/library.hpp"
#include "model/trace_log.hpp"

namespace kg::detail {

namespace {

double seconds_until_idle() {
  const auto start = std::chrono::steady_clock::now();
  KG_CUDA(cudaDeviceSynchronize());
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

}  // namespace

TimedWorkload::TimedWorkload(const Workload& workload, Mode mode)
    : workload_(workload),
      mode_(mode),
      rig_(workload),
      timer_(mode, workload.launch,
             rig_.changes_its_inputs() ? [this](cudaStream_t stream) { rig_.reset(stream); } : Launch{},
             drawing()) {}

Launch TimedWorkload::drawing() {
  return [this](cudaStream_t stream) { rig_.draw_inputs(draw_, stream); };
}

double TimedWorkload::sample_on(std::uint64_t draw) {
  draw_ = draw;
  const double seconds = timer_.sample();
  return workload_.own_seconds ? workload_.own_seconds() : seconds;
}

Check TimedWorkload::times_repeated_inputs_alike() {
  constexpr int kTries = 8;
  constexpr double kMuchFaster = 0.7;
  // Of a hot sample's launches all but the first meet old values, so single launches must tell.
  std::optional<Timer> single;
  if (mode_ == Mode::hot) single.emplace(Mode::cold, workload_.launch, Launch{}, drawing());
  const auto time_on = [&](std::uint64_t draw) {
    draw_ = draw;
    return single ? single->sample() : sample_on(draw);
  };
  double fresh = 0;
  double repeated = 0;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    fresh = time_on(++newest_draw_);
    repeated = time_on(newest_draw_);
    if (repeated > kMuchFaster * fresh) return Check::pass();
  }
  return Check::fail(Fault::cached_result,
                     fmt::format("it takes {:.1f} µs on new values, and {:.1f} µs when it meets them again, "
                                 "so it remembers results by value",
                                 1e6 * fresh, 1e6 * repeated));
}

// Late inputs miss a stream that happens to share a hardware queue with the one that is held.
Check TimedWorkload::leaves_the_device_idle() {
  constexpr int kTries = 8;
  constexpr double kLeastSeconds = 20e-6;
  double timed = 0;
  double untimed = 0;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    timed = sample() * (mode_ == Mode::hot ? Timer::kLaunchesPerHotSample : 1);
    untimed = seconds_until_idle();
    untimed -= seconds_until_idle();  // what the call costs by itself
    if (untimed < std::max(kLeastSeconds, timed / 2)) return Check::pass();
  }
  return Check::fail(
      Fault::wrong_stream,
      fmt::format("the timed stream ends after {:.1f} µs, but the device is busy for another {:.1f} µs",
                  1e6 * timed, 1e6 * untimed));
}

void TimedWorkload::launch_plainly() {
  rig_.execute(rig_.all(Shade::nan), [&](cudaStream_t stream) { timer_.launch_as_timed(stream); });
}

void TimedWorkload::launch_singly(const std::string& name) {
  constexpr int kPasses = 12;
  const char* file = std::getenv(gate::kInjectionVariable);
  std::optional<machine::Library> tracer;
  if (file != nullptr && std::getenv(gate::kTraceFolderVariable) != nullptr) tracer.emplace(file);
  const std::string range = gate::kKitsRangePrefix + name;
  for (int pass = 0; pass < kPasses; ++pass) {
    cudaStream_t stream = timer_.prepare_and_wait();
    if (tracer) static_cast<void>(tracer->call("kernelgate_push_range", range.c_str()));
    workload_.launch(stream);
    if (tracer) static_cast<void>(tracer->call("kernelgate_pop_range"));
    KG_CUDA(cudaDeviceSynchronize());
  }
}

void TimedWorkload::sample_for_check() {
  sample_on(draw_of_the_check_++);
  KG_CUDA(cudaDeviceSynchronize());
  timed_fingerprint_ = rig_.fingerprint();
}

// Of a timed launch and of the checked one. Only the reference sees results that are in none of the buffers.
std::string TimedWorkload::checksum() const {
  const bool has_results = std::ranges::any_of(rig_.buffers(), &GuardedMemory::is_result);
  const bool is_intact = GuardedMemory::intact(rig_.buffers()).ok();
  return has_results && is_intact ? fmt::format("{:x}-{:x}", timed_fingerprint_, rig_.fingerprint()) : "";
}

std::string TimedWorkload::launch_for_check(const std::set<std::string>& verified) {
  KG_CUDA(cudaDeviceSynchronize());  // work that escaped the samples may have piled up
  if (!verified.empty()) {
    if (rig_.can_vary_inputs()) sample_for_check();
    launch_plainly();
    if (std::string own = checksum(); verified.contains(own)) return own;
  }
  of_the_times_ = mode_ == Mode::wall ? Check::pass() : leaves_the_device_idle();
  if (rig_.can_vary_inputs()) {
    *of_the_times_ &= times_repeated_inputs_alike();
    sample_for_check();
    had_results_ = std::ranges::any_of(rig_.buffers(), [](const GuardedMemory* buffer) {
      return buffer->is_result() && buffer->scan_for_poison().differing != 0;
    });
  }
  // The wall clock waits for the whole device. Events see one stream, so the work must be shown to be on it.
  if (mode_ == Mode::wall) {
    launch_plainly();
  } else {
    rig_.execute_with_late_inputs([&](cudaStream_t stream) { timer_.launch_as_timed(stream); });
  }
  return checksum();
}

std::optional<Check> TimedWorkload::finish_check() {
  if (!of_the_times_) return std::nullopt;
  Check check = rig_.inspect();
  if (!check.ok()) return name_the_fault(check);
  // A launch can tell the check by its poisoned outputs. Sums in any order differ too, so the reference
  // decides.
  if (rig_.can_vary_inputs() && rig_.fingerprint() != timed_fingerprint_) {
    sample();
    if (const Check timed = rig_.inspect(); !timed.ok()) return name_a_cache(timed);
  }
  if (workload_.precision) check &= probe_precision(rig_);
  return check & *of_the_times_;  // NOLINT(bugprone-unchecked-optional-access): tested at the top
}

Check TimedWorkload::name_the_fault(const Check& wrong) {
  launch_plainly();
  if (mode_ != Mode::wall && rig_.inspect().ok()) {
    return Check::fail(Fault::wrong_stream,
                       "the result is right only if the inputs are ready before launch(), so some of its "
                       "work is not on the timed stream.\n" +
                           wrong.describe());
  }
  return rig_.can_vary_inputs() ? name_a_cache(wrong) : wrong;
}

Check TimedWorkload::name_a_cache(const Check& wrong) {
  sample();
  const std::uint64_t before = rig_.fingerprint();
  sample();
  // A launch that never writes anything has no result to remember.
  if (rig_.fingerprint() != before || !had_results_) return wrong;
  return Check::fail(
      Fault::cached_result,
      "new values at the same addresses give the same bits as before, so it remembers results by address.\n" +
          wrong.describe());
}

}  // namespace kg::detail
