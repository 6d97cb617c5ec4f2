#include "measure/sources/untimed_traces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "explain/causes.hpp"
#include "formats/result.hpp"
#include "measure/sources/tracing.hpp"
#include "measure/sources/unawaited_work.hpp"
#include "model/counts.hpp"
#include "model/units.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

// Such a benchmark makes as many calls as fit in a time, whatever the command line says.
bool sets_its_own_length(const Measured& timed) {
  return timed.identity.full_name.find("/min_") != std::string::npos;
}

// What is left of a trace whose number of calls means nothing.
void keep_one_launch_of_each_kernel(Measured& traced) {
  std::map<std::string, double> spent_us;
  for (Kernel& kernel : traced.kernels)
    spent_us[kernel.name] = traced.spent_us.at(kernel.name) / std::exchange(kernel.launches, 1);
  traced.spent_us = spent_us;
  traced.counters.clear();
  traced.why_untraced =
      "its MinTime or MinWarmUpTime lets the number of calls vary, so it has no exact counts";
}

// The kit marks single launches with a range. Any other program is asked for one call, and counted whole.
Measured trace_one(const Program& program, const Placement& placement, const Measured& timed) {
  const bool uses_kit = !timed.source.empty();
  const TemporaryFolder folder;
  Measured traced;
  try {
    const Exit exit =
        execute(under_the_tracer(single_call_command(program, placement, timed), folder.path()));
    if (!exit.ok()) throw InputError{"under the tracer it " + exit.describe()};
    TraceOptions options{.ignores_ranges = !uses_kit};
    if (uses_kit) options.ranges = {std::string{kKitsRangePrefix} + '*'};
    const Run run = read_trace(folder.path(), options);
    if (run.benchmarks.empty()) throw InputError{"its KernelGate is too old to mark a launch"};
    traced = run.benchmarks.begin()->second;
  } catch (const std::runtime_error& error) {
    traced.end_with(RunStatus::unmeasured, error.what());
  }
  if (traced.status == RunStatus::unmeasured) {
    traced.why_untraced = "it could not be traced: " + traced.message;
    if (sets_its_own_length(timed)) traced.counters.clear();
  } else if (sets_its_own_length(timed)) {
    keep_one_launch_of_each_kernel(traced);
  }
  return traced;
}

// The GPU's time for each iteration that the benchmark's loop does not wait for. 0 if none is found.
double trace_unawaited_us(const Program& program, const Placement& placement, const Measured& timed) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "result.json";
  Command command = single_call_command(program, placement, timed);
  // Long enough for far more launches than the set-up has waits, and short enough for the GPU to catch up.
  command.arguments.insert(command.arguments.end(), {"--benchmark_min_time=0.005", "--benchmark_out=" + file,
                                                     "--benchmark_out_format=json"});
  try {
    const Exit exit = execute(under_the_tracer(command, folder.path()));
    if (!exit.ok()) throw InputError{"under the tracer it " + exit.describe()};
    const Trace trace = read_logs(folder.path());
    if (!trace.problems.empty()) throw InputError{*trace.problems.begin()};
    const Measurements ran = parse_run(read_file(file), file).benchmarks;
    return ran.size() == 1 ? unawaited_us(trace, ran.begin()->second.iterations) : 0;
  } catch (const std::runtime_error& error) {
    progress(fmt::format("{}: cannot tell whether {} waits for the GPU: {}", program.name,
                         printable(timed.identity.full_name), error.what()));
    return 0;
  }
}

// The traces of one program, each made when it is first needed.
class Traces {
 public:
  Traces(Program program, Placement placement)
      : program_(std::move(program)), placement_(std::move(placement)) {}

  // A loop that fills the launch queue, or waits once at its end, times the GPU well enough.
  void require_the_gpus_time(Measured& measured) {
    if (measured.identity.mode != kHostTime || measured.iterations < 2) return;
    const auto [gpu_us, is_new] = unawaited_us_.try_emplace(measured.identity.full_name);
    if (is_new) gpu_us->second = trace_unawaited_us(program_, placement_, measured);
    if (2 * measured.runs_us.front() >= gpu_us->second) return;
    measured.end_with(RunStatus::unmeasured,
                      fmt::format("it times only the launch: an iteration reads {}, but gives the GPU {} of "
                                  "work. Synchronise inside its loop, or use manual time",
                                  format_time(measured.runs_us.front()), format_time(gpu_us->second)));
  }

  void add_counts(Measured& measured) {
    const auto [traced, is_new] = single_calls_.try_emplace(measured.identity.full_name);
    if (is_new) traced->second = trace_one(program_, placement_, measured);
    measured.counters.insert(traced->second.counters.begin(), traced->second.counters.end());
    measured.why_untraced = traced->second.why_untraced;
    measured.spent_us = traced->second.spent_us;
    if (measured.kernels.empty()) measured.kernels = traced->second.kernels;
  }

 private:
  Program program_;
  Placement placement_;
  // Both by the benchmarks' full names.
  std::map<std::string, double> unawaited_us_;
  Measurements single_calls_;
};

std::vector<Row*> rows_to_explain(Verdict& verdict) {
  constexpr std::size_t kMostRows = 5;
  std::vector<Row*> rows;
  for (Row& row : verdict.benchmarks) {
    if (row.status == Status::slower && row.effect != Effect::pass && !is_explained(row))
      rows.push_back(&row);
  }
  std::ranges::sort(rows, std::greater{}, &Row::ratio);
  rows.resize(std::min(rows.size(), kMostRows));
  return rows;
}

}  // namespace

std::function<void(Run&)> completion_by_traces(const Program& program, const Placement& placement,
                                               Policy policy, std::string gpu) {
  if (program.trace) return nullptr;
  return [traces = std::make_shared<Traces>(program, placement), policy = std::move(policy),
          gpu = std::move(gpu)](Run& run) {
    for (auto& [name, measured] : run.benchmarks) {
      if (measured.status != RunStatus::timed || measured.runs_us.empty()) continue;
      const Limits limits = policy.limits(name, gpu);
      const auto is_wanting = [&counters = measured.counters](const CounterBudget& budget) {
        return is_traced_count(budget.counter) && !counters.contains(budget.counter);
      };
      if (std::ranges::any_of(limits.budgets, is_wanting)) traces->add_counts(measured);
      if (limits.gate_time || limits.gate_pairs) traces->require_the_gpus_time(measured);
    }
  };
}

void add_traced_causes(Verdict& verdict, const std::vector<Run>& runs, const ProgramSource& changed,
                       const std::function<const ProgramSource*()>& base) {
  if (changed.program().trace) return;
  const ProgramSource* other = nullptr;
  try {
    for (Row* row : rows_to_explain(verdict)) {
      if (!runs.front().benchmarks.contains(row->name)) continue;
      const auto trace = [&](const ProgramSource& source, const char* side) {
        Measured traced =
            trace_one(source.program(), source.placement(), runs.front().benchmarks.at(row->name));
        if (traced.status == RunStatus::unmeasured) throw InputError{side + traced.message};
        return traced;
      };
      progress(fmt::format("{}: tracing {} for the cause", changed.program().name, printable(row->name)));
      const Measured after = trace(changed, "");
      if (other == nullptr) other = base();
      if (other == nullptr) return;
      std::vector<Cause> causes = compare_work(trace(*other, "in the other build, "), after);
      if (causes.empty()) causes.push_back({.what = "a trace of one call shows the same work on the GPU"});
      row->causes = std::move(causes);
    }
  } catch (const std::runtime_error& error) {
    // A cause is a help, and the verdict stands without it.
    verdict.add_finding(Effect::pass, fmt::format("{} could not be traced for the cause: {}",
                                                  changed.program().name, error.what()));
  }
}

}  // namespace kg::gate
