#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <memory>
#include <utility>

#include "bench/label.hpp"
#include "bench/stopping.hpp"
#include "bench/turns.hpp"
#include "kernelgate/benchmark.hpp"
#include "model/run.hpp"

namespace kg {
namespace {

// Google Benchmark calls a benchmark once for each repetition. The first call measures and checks everything,
// and each call reports one batch. So set-up runs once, and either every repetition has an error or none has:
// a mixture aborts Google Benchmark 1.7.
class GatedBenchmark {
 public:
  GatedBenchmark(std::string name, WorkloadFactory factory, std::optional<Mode> mode, std::string source)
      : name_(std::move(name)), factory_(std::move(factory)), mode_(mode), source_(std::move(source)) {}

  void report_repetition(benchmark::State& state) {
    const std::size_t repetition = calls_++ % gate::kRepetitions;
    if (repetition == 0) measure();
    state.SetLabel(label_);
    if (!error_.empty()) {
      state.SkipWithError(error_.c_str());  // NOLINT(readability-redundant-string-cstr): 1.7 takes no string
      return;
    }
    const double seconds = measurement_.seconds.at(repetition);
    while (state.KeepRunning()) state.SetIterationTime(seconds);
    add_counters(state.counters, seconds);
  }

 private:
  void measure() {
    error_.clear();
    try {
      if (const std::string fault = first_sticky_fault(); !fault.empty()) {
        throw std::runtime_error("not run, because the CUDA context was broken by " + fault);
      }
      set_current_activity(name_);
      measurement_ = detail::measure(name_, factory_, mode_);
    } catch (const Unsupported& unsupported) {
      error_ = std::string{gate::kDeclaredSkipPrefix} + unsupported.what();
    } catch (const std::exception& error) {
      error_ = error.what();
    }
    label_ = detail::make_label(measurement_, source_);
  }

  void add_counters(benchmark::UserCounters& counters, double seconds) const {
    for (const auto& [name, value] : measurement_.counters) counters[name] = value;
    if (const auto bytes = static_cast<double>(measurement_.work.bytes); bytes != 0) {
      counters["bytes_per_second"] = bytes / seconds;
      // The driver can take milliseconds to answer.
      static const double peak = peak_bytes_per_second();
      if (peak != 0 && !measurement_.work.over_host_link) {
        counters["peak_bandwidth_share"] = bytes / seconds / peak;
      }
    }
    if (const auto operations = static_cast<double>(measurement_.work.operations); operations != 0) {
      counters["operations_per_second"] = operations / seconds;
    }
    if (measurement_.solve) {
      const auto iterations = static_cast<double>(measurement_.solve->iterations);
      counters["solver_iterations"] = iterations;
      counters["residual"] = measurement_.solve->residual;
      if (iterations != 0) counters["seconds_per_iteration"] = seconds / iterations;
    }
  }

  std::string name_;
  WorkloadFactory factory_;
  std::optional<Mode> mode_;
  std::string source_;
  std::size_t calls_ = 0;
  detail::Measurement measurement_;
  std::string label_;
  std::string error_;
};

}  // namespace

bool register_benchmark(const std::string& name, WorkloadFactory factory, std::optional<Mode> mode,
                        const char* file, int line) {
  detail::announce_turns(name);
  auto gated =
      std::make_shared<GatedBenchmark>(name, std::move(factory), mode, fmt::format("{}:{}", file, line));
  // NOLINTNEXTLINE(readability-redundant-string-cstr): 1.7 takes no string
  benchmark::RegisterBenchmark(name.c_str(),
                               [gated](benchmark::State& state) { gated->report_repetition(state); })
      ->Iterations(1)
      ->Repetitions(gate::kRepetitions)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
  return true;
}

}  // namespace kg
