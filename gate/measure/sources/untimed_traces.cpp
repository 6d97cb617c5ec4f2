#include "measure/sources/untimed_traces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "formats/result.hpp"
#include "measure/sources/tracing.hpp"
#include "measure/sources/unawaited_work.hpp"
#include "model/counts.hpp"
#include "model/units.hpp"
#include "support/progress.hpp"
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
  traced.why_untraced = Why::number_of_calls_varies;
}

// The GPU's time for each iteration that the benchmark's loop does not wait for. 0 if none is found.
double trace_unawaited_us(const Program& program, const Placement& placement, const Measured& timed) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "result.json";
  Command command = single_call_command(program, placement, timed, folder.path());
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
    tell(fmt::format("{}: cannot tell whether {} waits for the GPU: {}", program.name,
                     printable(timed.identity.full_name), error.what()));
    return 0;
  }
}

// The kit and the pytest plug-in mark single launches with a range, and a traced program has its own. Any
// other program is asked for one call, and counted whole.
TracedCall trace_one_call(const ProgramSource& source, const std::string& name, const Measured& timed,
                          std::chrono::duration<double> limit, const std::string& lock = "") {
  const Program& program = source.program();
  const bool uses_kit = !timed.source.empty();
  TracedCall call{.folder = std::make_unique<TemporaryFolder>()};
  const std::filesystem::path& folder = call.folder->path();
  Measured& traced = call.measured;
  try {
    call.command = single_call_command(program, source.placement(), timed, folder);
    call.command.limit = std::min(call.command.limit, limit);
    Command command = under_the_tracer(call.command, folder);
    command.environment[kLaunchLockVariable] = lock;
    const double start = seconds_now();
    const Exit exit = execute(command);
    call.seconds = seconds_now() - start;
    if (!exit.ok()) throw InputError{"under the tracer it " + exit.describe()};
    TraceOptions options{.ignores_ranges = !uses_kit};
    if (uses_kit) options.ranges = {std::string{kKitsRangePrefix} + '*'};
    const bool has_its_own_ranges = program.harness == Harness::tracer;
    const Run run = read_trace(folder, has_its_own_ranges ? program.trace : options);
    if (run.benchmarks.empty()) throw InputError{"its KernelGate is too old to mark a launch"};
    // A program may run more than it was asked for.
    const Renames former = program.renames.reversed();
    const auto named = run.benchmarks.find(
        has_its_own_ranges
            ? former.benchmark(name)
            : kKitsRangePrefix + former.benchmark(without_run_settings(timed.identity.full_name)));
    if (named == run.benchmarks.end() && run.benchmarks.size() > 1 && !uses_kit)
      throw InputError{"its trace has no range of that name"};
    traced = (named == run.benchmarks.end() ? run.benchmarks.begin() : named)->second;
  } catch (const std::runtime_error& error) {
    traced.end_with(RunStatus::unmeasured, error.what());
  }
  if (traced.status == RunStatus::unmeasured) {
    traced.why_untraced = {Why::could_not_be_traced, traced.message};
    if (sets_its_own_length(timed)) traced.counters.clear();
  } else if (sets_its_own_length(timed) || !can_trace_one_call(program, timed)) {
    keep_one_launch_of_each_kernel(traced);
  }
  return call;
}

Measured trace_for_the_counts(const ProgramSource& source, const std::string& name, const Measured& timed) {
  if (can_trace_one_call(source.program(), timed))
    return trace_one_call(source, name, timed, std::chrono::duration<double>::max()).measured;
  return {.why_untraced = {{Why::could_not_be_traced, "its command cannot be asked for one call"}}};
}

}  // namespace

bool can_trace_one_call(const Program& program, const Measured& timed) {
  return program.harness != Harness::own || !timed.source.empty();
}

Pair<TracedCall> trace_for_the_cause(const Pair<const ProgramSource*>& sources, const std::string& name,
                                     const Measured& timed, bool card_has_room_for_both) {
  const bool at_once = card_has_room_for_both && timed.identity.mode == kPythonTime;
  const TemporaryFolder folder;
  // At once, one may have to wait for the other's end.
  const auto trace = [&](const ProgramSource* source) {
    return trace_one_call(*source, name, timed, std::chrono::minutes{at_once ? 2 : 1},
                          at_once ? folder.path() / "lock" : "");
  };
  auto of_base = std::async(at_once ? std::launch::async : std::launch::deferred, trace, sources.base);
  TracedCall of_change = trace(sources.changed);
  const bool is_in_vain = !at_once && of_change.measured.status == RunStatus::unmeasured;
  return {is_in_vain ? TracedCall{} : of_base.get(), std::move(of_change)};
}

void UntimedTraces::complete(Run& run, const Policy& policy, const std::string& gpu,
                             const std::set<std::string>& to_recount) {
  if (source_.program().harness == Harness::tracer) return;
  for (auto& [name, measured] : run.benchmarks) {
    if (measured.status != RunStatus::timed || measured.runs_us.empty()) continue;
    const Limits limits = policy.limits(name, gpu);
    const auto is_wanting = [&counters = measured.counters](const CounterBudget& budget) {
      return is_traced_count(budget.counter) && !counters.contains(budget.counter);
    };
    if (std::ranges::any_of(limits.budgets, is_wanting) &&
        (counted_.insert(name).second || to_recount.contains(name))) {
      const Measured traced = trace_for_the_counts(source_, name, measured);
      measured.counters.insert(traced.counters.begin(), traced.counters.end());
      measured.why_untraced = traced.why_untraced;
      measured.spent_us = traced.spent_us;
      if (measured.kernels.empty()) measured.kernels = traced.kernels;
    }
    if (limits.gate_time || limits.gate_pairs) require_the_gpus_time(measured);
  }
}

// A loop that fills the launch queue, or waits once at its end, times the GPU well enough.
void UntimedTraces::require_the_gpus_time(Measured& measured) {
  if (!source_.program().speaks_google_benchmark() ||
      (measured.identity.mode != kHostTime && measured.identity.mode != kManualTime) ||
      measured.iterations < 2)
    return;
  const auto [gpu_us, is_new] = unawaited_us_.try_emplace(measured.identity.full_name);
  if (is_new) gpu_us->second = trace_unawaited_us(source_.program(), source_.placement(), measured);
  if (2 * measured.runs_us.front() >= gpu_us->second) return;
  measured.end_with(RunStatus::unmeasured,
                    fmt::format("it times only the launch: an iteration reads {}, but gives the GPU {} of "
                                "work. Synchronise inside its loop, or time it by events",
                                format_time(measured.runs_us.front()), format_time(gpu_us->second)));
}

}  // namespace kg::gate
